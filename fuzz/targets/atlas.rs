#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| exl_fuzz::check_program(exl_analysis::Language::Atlas, "main.atlas", text));
