// Opens a Parquet filter with Arrow C++, and prints how many of the numbers under 1,000 it finds.

#include <arrow/io/file.h>
#include <parquet/bloom_filter.h>
#include <parquet/properties.h>

#include <cstdint>
#include <iostream>

int main(int, char** arguments) {
  try {
    const auto file = arrow::io::ReadableFile::Open(arguments[1]).ValueOrDie();
    const parquet::BlockSplitBloomFilter filter =
        parquet::BlockSplitBloomFilter::Deserialize(parquet::ReaderProperties(), file.get());
    int found = 0;
    for (std::int64_t number = 0; number < 1000; ++number) {
      found += filter.FindHash(filter.Hash(number));
    }
    std::cout << found;
  } catch (const std::exception& error) {
    std::cout << "refused: " << error.what();
  }
}
