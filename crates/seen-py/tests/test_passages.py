import pickle

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import seen

FOOTER = "Sign up for our newsletter, and never miss another sailing."


@pytest.fixture
def items(root):
    with pytest.warns(UserWarning, match="1 of 3 items are too short"):
        return seen.Items.from_files(root / "samples/questions.txt")


def test_items_are_found_in_texts_and_files(root, items):
    pages = pd.read_json(root / "samples/pages.jsonl", lines=True)
    none, [english], [chinese] = items.find_many(pages.text)
    assert (none, english.item, chinese.item, items.unjudged, len(items)) == ([], 0, 1, [2], 3)
    assert pages.text[2][chinese.start : chinese.end] == "图书馆每天开放十二个小时,每周闭馆一天,一周一共开放多少个小时"
    assert items.find(pages.text[1]) == [pickle.loads(pickle.dumps(english))]
    assert items.find_in_files([root / "samples/pages.jsonl"], id="id") == [("quiz", english), ("作业", chinese)]
    assert seen.Items([FOOTER], min_share=1).find_many([FOOTER[:-5], None]) == [[], []]


def test_files_that_cannot_be_read_are_named(root, items):
    with pytest.raises(FileNotFoundError, match="missing.jsonl"):
        items.find_in_files("missing.jsonl")
    with pytest.raises(ValueError, match='line 1: there is no field "body"'):
        items.find_in_files(root / "samples/pages.jsonl", field="body")
    with pytest.raises(TypeError, match="fields"):
        items.find_in_files("missing.jsonl", fields="body")


def test_a_trimmer_passes_to_the_command(command, tmp_path):
    trimmer = seen.Trimmer(min_letters=3)
    assert trimmer.trim_many(pa.array([f"a\n{FOOTER}", None, f"{FOOTER}\na new"])) == [f"a\n{FOOTER}", "", "a new"]
    assert pickle.loads(pickle.dumps(trimmer)).trim("a new\nan old") == "an old"
    trimmer.save(tmp_path / "state.seen")
    assert command("trim", "--state", tmp_path / "state.seen", stdin=f"{FOOTER}\n{FOOTER}!\n") == f"{FOOTER}!\n"
    assert seen.Trimmer.load(tmp_path / "state.seen").trim(f"{FOOTER}!") == ""


def test_parquet_keeps_its_schema_and_its_other_columns(command, tmp_path):
    def table(text_of):
        texts = [None if row % 7 == 3 else text_of(row) for row in range(2500)]
        chats = [[{"role": FOOTER, "parts": [None, text]}] * 2 if text else [] for text in texts]
        frame = pd.DataFrame({"n": range(2500), "text": texts, "kind": pd.Categorical(texts), "chat": chats})
        return pa.Table.from_pandas(frame.assign(other=FOOTER))

    source, target = tmp_path / "source.parquet", tmp_path / "target.parquet"
    pq.write_table(table(lambda row: f"{row}\n{FOOTER}"), source, row_group_size=1500)
    fields = ["text", "kind", "chat.parts"]
    assert seen.Trimmer().trim_file(source, target, field=fields) == 4 * (2500 - 357 - 1)
    assert pq.read_schema(target).equals(pq.read_schema(source), check_metadata=True)
    assert pq.read_table(target).to_pylist() == table(lambda row: str(row) if row else f"0\n{FOOTER}").to_pylist()
    command("trim", source, *(f"--field={field}" for field in fields), "--output-dir", tmp_path / "out")
    assert (tmp_path / "out/source.parquet").read_bytes() == target.read_bytes()


def test_a_file_that_fails_leaves_the_trimmer_as_it_was(tmp_path):
    source, trimmer = tmp_path / "pages.jsonl", seen.Trimmer()
    source.write_text(f'{{"text": "{FOOTER}"}}\n' * 50_000 + "not JSON\n")
    with pytest.raises(ValueError, match="line 50001"):
        trimmer.trim_file(source, tmp_path / "trimmed.jsonl")
    assert list(tmp_path.iterdir()) == [source] and trimmer.trim(FOOTER) == FOOTER


@pytest.mark.parametrize("id", [None, "id"])
def test_a_file_can_be_trimmed_again(tmp_path, id):
    source, target, trimmer = tmp_path / "pages.jsonl", tmp_path / "trimmed.jsonl", seen.Trimmer()
    source.write_text(f'{{"id": "a", "text": "{FOOTER}"}}\n{{"id": "b", "text": "{FOOTER}"}}\n')
    for spelling in [source, f"{tmp_path}/./pages.jsonl"]:
        assert trimmer.trim_file(spelling, target, id=id) == 1
        assert pd.read_json(target, lines=True).text.tolist() == [FOOTER, ""]
    with pytest.raises(ValueError, match="cannot end in .gz"):
        trimmer.trim_file(source, tmp_path / "trimmed.jsonl.gz")


def test_items_pass_to_other_processes_and_take_a_glob(tmp_path):
    items = pickle.loads(pickle.dumps(seen.Items([FOOTER], min_share=1)))
    (tmp_path / "pages.txt").write_text(f"{FOOTER[:-5]}\n{FOOTER}\n")
    assert [id for id, _ in items.find_in_files(tmp_path.glob("*.txt"))] == ["2"]
