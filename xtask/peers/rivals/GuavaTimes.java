import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Prints Guava's nanoseconds a key to insert the first half of a file's lines, and to ask for each half. */
public class GuavaTimes {
  /** The answers end up here, so that the compiler cannot drop the calls. */
  static volatile int sink;

  static <T> double[] time(List<T> keys, Funnel<? super T> funnel) {
    int half = keys.size() / 2;
    double[] best = {Double.MAX_VALUE, Double.MAX_VALUE, Double.MAX_VALUE};
    // The first rounds warm the compiler up.
    for (int round = 0; round < Math.max(2, 3_000_000 / half); round++) {
      BloomFilter<T> filter = BloomFilter.create(funnel, half, 0.01);
      for (int phase = 0; phase < best.length; phase++) {
        List<T> some = phase < 2 ? keys.subList(0, half) : keys.subList(half, 2 * half);
        long start = System.nanoTime();
        sink = phase == 0 ? put(filter, some) : ask(filter, some);
        best[phase] = Math.min(best[phase], (double) (System.nanoTime() - start) / half);
      }
    }
    return best;
  }

  static <T> int put(BloomFilter<T> filter, List<T> keys) {
    int count = 0;
    for (T key : keys) count += filter.put(key) ? 1 : 0;
    return count;
  }

  static <T> int ask(BloomFilter<T> filter, List<T> keys) {
    int count = 0;
    for (T key : keys) count += filter.mightContain(key) ? 1 : 0;
    return count;
  }

  public static void main(String[] arguments) throws Exception {
    List<String> lines = Files.readAllLines(Path.of(arguments[0]));
    // Text is encoded beforehand, as ours is.
    double[] times =
        arguments[1].equals("u64")
            ? time(lines.stream().map(Long::valueOf).toList(), Funnels.longFunnel())
            : time(lines.stream().map(line -> line.getBytes(StandardCharsets.UTF_8)).toList(), Funnels.byteArrayFunnel());
    System.out.println(Arrays.toString(times));
  }
}
