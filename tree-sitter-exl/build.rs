//! Compiles the generated parsers, so that a build needs no tree-sitter command line.

const GRAMMARS: [&str; 3] = ["exl", "wrangle", "atlas"];

fn main() {
    for grammar in GRAMMARS {
        let folder = std::path::Path::new(grammar).join("src");
        let parser = folder.join("parser.c");
        println!("cargo::rerun-if-changed={}", parser.display());
        cc::Build::new().std("c11").warnings(false).include(&folder).file(parser).compile(grammar);
    }
}
