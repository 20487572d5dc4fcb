//! Compiles the Boost.Bloom contenders for this very processor, if `setup.sh` fetched the headers.

fn main() {
    let headers = "target/tools/boost/include";
    println!("cargo::rustc-check-cfg=cfg(boost)");
    println!("cargo::rerun-if-changed=rivals/boost.cpp");
    println!("cargo::rerun-if-changed={headers}/boost/bloom.hpp");
    if std::path::Path::new(headers).exists() {
        let mut build = cc::Build::new();
        build.cpp(true).std("c++20").flag("-march=native").define("NDEBUG", None).include(headers);
        build.file("rivals/boost.cpp").compile("boost_contenders");
        println!("cargo::rustc-cfg=boost");
    }
}
