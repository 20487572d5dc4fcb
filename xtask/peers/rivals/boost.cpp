// Boost.Bloom behind a C interface. Each call runs a whole loop, so the boundary costs nothing.

#include <boost/bloom.hpp>
#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <ranges>
#include <span>
#include <string_view>

namespace {

struct Text {
  const char* start;
  size_t len;
};

// Boost's own hashes, for both kinds of key in one filter. The filter mixes the result.
struct Hash {
  using is_transparent = void;
  size_t operator()(uint64_t key) const { return boost::hash<uint64_t>{}(key); }
  size_t operator()(Text key) const { return boost::hash<std::string_view>{}({key.start, key.len}); }
};

struct Contender {
  virtual ~Contender() = default;
  virtual void clear() = 0;
  virtual size_t run(std::span<const uint64_t> keys, bool insert, bool bulk) = 0;
  virtual size_t run(std::span<const Text> keys, bool insert, bool bulk) = 0;
};

template <class Subfilter>
struct Filter : Contender {
  boost::bloom::filter<uint64_t, 1, Subfilter, 0, Hash> filter;

  Filter(size_t capacity, double rate) : filter(capacity, rate) {}

  void clear() override { filter.clear(); }

  template <class Key>
  size_t loop(std::span<const Key> keys, bool insert, bool bulk) {
    size_t found = 0;
    if (insert && bulk) {
      filter.insert(keys.begin(), keys.end());
    } else if (insert) {
      for (const Key& key : keys) filter.insert(key);
    } else if (bulk) {
      filter.may_contain(keys.begin(), keys.end(), [&](const Key&, bool hit) { found += hit; });
    } else {
      for (const Key& key : keys) found += filter.may_contain(key);
    }
    return found;
  }

  size_t run(std::span<const uint64_t> keys, bool insert, bool bulk) override { return loop(keys, insert, bulk); }
  size_t run(std::span<const Text> keys, bool insert, bool bulk) override { return loop(keys, insert, bulk); }
};

}  // namespace

extern "C" {

void* boost_new(bool one_word, size_t capacity, double rate) {
  using namespace boost::bloom;
  if (one_word) return static_cast<Contender*>(new Filter<block<uint64_t, 5>>(capacity, rate));
  return static_cast<Contender*>(new Filter<fast_multiblock32<8>>(capacity, rate));
}

size_t boost_run(void* filter, const void* keys, size_t len, bool text, bool insert, bool bulk) {
  auto* contender = static_cast<Contender*>(filter);
  if (text) return contender->run(std::span(static_cast<const Text*>(keys), len), insert, bulk);
  return contender->run(std::span(static_cast<const uint64_t*>(keys), len), insert, bulk);
}

void boost_clear(void* filter) { static_cast<Contender*>(filter)->clear(); }

void boost_free(void* filter) { delete static_cast<Contender*>(filter); }
}
