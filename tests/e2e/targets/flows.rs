//! The files of the VTL and Kettle targets.

use quick_xml::events::Event;

use super::corpus;
use crate::sandbox::Sandbox;

/// The text of each element, by its path from the root.
fn elements(xml: &str) -> Vec<(String, String)> {
    let (mut reader, mut path, mut found) = (quick_xml::Reader::from_str(xml), Vec::<String>::new(), Vec::new());
    let mut start = 0;
    loop {
        let before = reader.buffer_position() as usize;
        match reader.read_event().unwrap() {
            Event::Start(tag) => {
                path.push(tag.name().as_ref().to_owned());
                start = reader.buffer_position() as usize;
            }
            Event::End(_) => {
                let text = Some(&xml[start..before]).filter(|text| !text.contains('<'));
                found
                    .extend(text.map(|text| (path.join("/"), quick_xml::escape::unescape(text).unwrap().into_owned())));
                path.pop();
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

fn at<'a>(elements: &'a [(String, String)], path: &str) -> Vec<&'a str> {
    elements.iter().filter(|(found, _)| found == path).map(|(_, text)| text.as_str()).collect()
}

#[test]
fn a_kettle_job_runs_transformations_that_read_only_what_is_there() {
    let sandbox = Sandbox::new(&[("main.exl", &corpus::operators())]);
    sandbox.succeeds(&["compile", "--all", "--target", "kettle", "--out", "job"]);
    let job = elements(&sandbox.read("job/program.kjb"));
    let entries = at(&job, "job/entries/entry/name");
    assert_eq!(at(&job, "job/hops/hop/from"), entries[..entries.len() - 1]);
    assert_eq!(at(&job, "job/hops/hop/to"), entries[1..]);
    assert!(at(&job, "job/hops/hop/unconditional")[1..].iter().all(|flag| *flag == "N"));

    let local = |location: &str| location.replace("${Internal.Entry.Current.Directory}", "job");
    let mut written = Vec::new();
    for location in at(&job, "job/entries/entry/filename") {
        let transformation = elements(&sandbox.read(&local(location)));
        let at = |path: &str| at(&transformation, &format!("transformation/{path}"));
        let steps = at("step/name");
        let position = |name: &str| steps.iter().position(|step| *step == name).unwrap();
        assert!(steps.iter().enumerate().all(|(own, name)| position(name) == own), "{location}");
        let hops: Vec<_> =
            at("order/hop/from").into_iter().map(position).zip(at("order/hop/to").into_iter().map(position)).collect();
        for (step, kind) in at("step/type").into_iter().enumerate() {
            let inputs = hops.iter().filter(|(from, to)| *to == step && *from < step).count();
            let is_fed = match kind {
                "CsvInput" | "RowGenerator" => inputs == 0,
                "MergeJoin" => inputs == 2,
                "SortRows" => inputs >= 1,
                _ => inputs == 1,
            };
            // Kettle would deal the rows out among several hops.
            assert!(
                is_fed && hops.iter().filter(|(from, _)| *from == step).count() <= 1,
                "{location}: {}",
                steps[step]
            );
        }
        for path in at("step/filename").into_iter().map(local) {
            assert!(written.contains(&path) || sandbox.path(&path).is_file(), "{location} reads {path}");
        }
        written.extend(at("step/file/name").into_iter().map(local));
    }
    assert!(written.contains(&"job/output/R1.csv".to_owned()));
}

#[test]
fn kettle_keeps_markup_and_variables_as_text() {
    let program = "cube A(`<k>&`: text) -> v from values ((\"]]>\", 1))\n/// a <b> & \u{1}\n`${x}/y` := A * 2";
    let sandbox = Sandbox::new(&[("main.exl", program)]);
    sandbox.succeeds(&["compile", "--target", "kettle", "--out", "job"]);
    let found = elements(&sandbox.read("job/1____x__y.ktr"));
    assert!(at(&found, "transformation/info/description")[0].starts_with("a <b> & \u{fffd}\n"));
    assert_eq!(at(&found, "transformation/step/fields/field/name")[0], "<k>&");
    assert_eq!(
        at(&found, "transformation/step/file/name"),
        ["${Internal.Entry.Current.Directory}/output/%24{x}%252Fy.csv"]
    );
}

#[test]
fn what_a_target_cannot_express_is_named() {
    let source = "cube A(k: text, m: month) -> v from values ((\"a\", \"2020-01\", 1))\n";
    let program = format!("{source}B := sin(A)\nC := filter(A, k = \"\"\"\")\n`it's` := -A\nD := stl_T(A)\n");
    let sandbox = Sandbox::new(&[("main.exl", &program)]);
    let said = sandbox.fails(&["compile", "--target", "vtl"]).stderr;
    for refusal in ["B uses sin,", "C uses a text with a double quote,", "it's uses the name `it's`,"] {
        assert!(said.contains(refusal), "{said}");
    }
    let said = sandbox.fails(&["compile", "--target", "kettle"]).stderr;
    assert!(said.contains("D uses stl_T, which kettle cannot express"), "{said}");
}

#[test]
fn supplied_inputs_never_replace_a_source() {
    let rows = "k,v,note\na,1,kept\n";
    let sandbox =
        Sandbox::new(&[("input/A.csv", rows), ("main.exl", "cube A(k: text) -> v from \"input/A.csv\"\nB := -A")]);
    for target in ["vtl", "kettle", "r"] {
        let said = sandbox.fails(&["compile", "--target", target, "--out", ".", "--with-inputs"]).stderr;
        assert!(said.contains("would overwrite") && sandbox.read("input/A.csv") == rows, "{said}");
    }
}
