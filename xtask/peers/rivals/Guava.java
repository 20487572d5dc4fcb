import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;

/** For each funnel: checks that Guava finds our keys in our file, and writes a filter of its own. */
public class Guava {
  static <T> void exchange(Path dir, String name, Funnel<? super T> funnel, IntFunction<T> key) throws Exception {
    BloomFilter<T> ours = BloomFilter.readFrom(Files.newInputStream(dir.resolve(name + ".ours")), funnel);
    BloomFilter<T> theirs = BloomFilter.create(funnel, 100, 0.01);
    for (int i = -50; i < 50; i++) {
      if (!ours.mightContain(key.apply(i))) throw new AssertionError(name + " lacks " + key.apply(i));
      theirs.put(key.apply(i));
    }
    try (var file = Files.newOutputStream(dir.resolve("guava-" + name + ".bin"))) {
      theirs.writeTo(file);
    }
  }

  public static void main(String[] arguments) throws Exception {
    Path dir = Path.of(arguments[0]);
    IntFunction<String> text = i -> "\u5e03\u9686 " + i;
    exchange(dir, "utf8", Funnels.stringFunnel(StandardCharsets.UTF_8), text);
    exchange(dir, "utf16", Funnels.unencodedCharsFunnel(), text);
    exchange(dir, "int", Funnels.integerFunnel(), i -> i);
    exchange(dir, "long", Funnels.longFunnel(), i -> (long) i);
  }
}
