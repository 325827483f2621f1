//! The steps that transformations are made of, with the settings that Kettle reads for each.

use exl_model::Name;
use exl_model::schema::DimType;

use super::script::Script;
use super::xml::{Element, element};
use crate::flow::{Column, Summary};

const TEMPORARY_FOLDER: &str = "%%java.io.tmpdir%%";

pub struct Step {
    /// The id of its plugin.
    pub kind: &'static str,
    pub title: String,
    pub settings: Element,
}

fn step(kind: &'static str, title: impl Into<String>, settings: Element) -> Step {
    Step { kind, title: title.into(), settings }
}

fn settings() -> Element {
    element("step")
}

fn field(name: &str) -> Element {
    element("field").set("name", name)
}

fn typed(name: &str, ty: Option<DimType>) -> Element {
    let (ty, format) = match ty {
        None => ("Number", ""),
        Some(DimType::Int) => ("Integer", "0"),
        Some(DimType::Text | DimType::Time(_)) => ("String", ""),
    };
    field(name).set_all(&[("type", ty), ("format", format), ("length", "-1"), ("precision", "-1")])
}

fn fields(items: impl IntoIterator<Item = Element>) -> Element {
    element("fields").with_all(items)
}

fn names(columns: &[Column]) -> String {
    columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
}

/// A path in the folder of the job. Kettle takes it as a URL, after it has filled in variables.
pub fn location(path: &str) -> String {
    format!("${{Internal.Entry.Current.Directory}}/{}", path.replace('%', "%25").replace('$', "%24"))
}

fn untrimmed(columns: &[(Name, Option<DimType>)]) -> Element {
    fields(columns.iter().map(|(name, ty)| typed(name, *ty).set("trim_type", "none")))
}

pub fn read(relation: &str, path: &str, columns: &[(Name, Option<DimType>)]) -> Step {
    let settings = settings()
        .set("filename", location(path))
        .set_all(&[("separator", ","), ("enclosure", "\""), ("header", "Y"), ("buffer_size", "50000")])
        .set_all(&[("lazy_conversion", "N"), ("parallel", "N"), ("newline_possible", "Y"), ("encoding", "UTF-8")]);
    step("CsvInput", format!("Read {relation}"), settings.with(untrimmed(columns)))
}

pub fn write(relation: &str, path: &str, columns: &[(Name, Option<DimType>)]) -> Step {
    let file =
        element("file").set("name", location(path)).set_all(&[("extention", ""), ("append", "N"), ("splitevery", "0")]);
    let settings = settings()
        .set_all(&[("separator", ","), ("enclosure", "\""), ("enclosure_forced", "Y"), ("enclosure_fix_disabled", "N")])
        .set_all(&[
            ("header", "Y"),
            ("footer", "N"),
            ("format", "UNIX"),
            ("compression", "None"),
            ("encoding", "UTF-8"),
        ])
        .set("create_parent_folder", "Y");
    step("TextFileOutput", format!("Write {relation}"), settings.with(file).with(untrimmed(columns)))
}

pub fn one_row(column: &Column) -> Step {
    step(
        "RowGenerator",
        "One row",
        settings().with(fields([typed(&column.name, None).set("nullif", 1)])).set("limit", 1),
    )
}

/// `present` are the fields that reach it.
pub fn script(script: &Script, present: &[Name]) -> Step {
    let (for_each_row, first) = script.texts();
    let text = |kind: u8, name: &str, text: String| {
        element("jsScript").set("jsScript_type", kind).set("jsScript_name", name).set("jsScript_script", text)
    };
    let scripts = element("jsScripts").with(text(0, "Each row", for_each_row)).with(text(1, "Helper functions", first));
    let written =
        |it: &Column| typed(&it.name, it.ty).set("rename", &it.name).flag("replace", present.contains(&it.name));
    let title =
        if script.written.is_empty() { "Test rows".to_owned() } else { format!("Compute {}", names(&script.written)) };
    let settings = settings().set_all(&[("compatible", "N"), ("optimizationLevel", "9")]).with(scripts);
    step("ScriptValueMod", title, settings.with(fields(script.written.iter().map(written))))
}

/// Keeps these fields, in this order, each under the name beside it.
pub fn select(pairs: &[(Name, Name)]) -> Step {
    let chosen = pairs.iter().map(|(old, new)| field(old).set("rename", if old == new { "" } else { new }));
    step("SelectValues", "Select fields", settings().with(fields(chosen).set("select_unspecified", "N")))
}

/// Takes each field, and whether it descends.
pub fn sort(by: &[(Name, bool)]) -> Step {
    let order = |(name, descends): &(Name, bool)| {
        field(name).flag("ascending", !descends).set_all(&[
            ("case_sensitive", "Y"),
            ("collator_enabled", "N"),
            ("presorted", "N"),
        ])
    };
    let settings = settings().set_all(&[
        ("directory", TEMPORARY_FOLDER),
        ("prefix", "sort"),
        ("sort_size", "1000000"),
        ("unique_rows", "N"),
    ]);
    let title = format!("Sort by {}", by.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", "));
    step("SortRows", title, settings.with(fields(by.iter().map(order))))
}

/// Takes the name of the step on each side, and its sorted keys.
pub fn join(sides: [(&str, &[Name]); 2], keeps_unmatched: bool) -> Step {
    let keys = |tag, keys: &[Name]| keys.iter().fold(element(tag), |list, key| list.set("key", key));
    let [(left, left_keys), (right, right_keys)] = sides;
    let kind = if keeps_unmatched { "LEFT OUTER" } else { "INNER" };
    let settings = settings().set_all(&[("join_type", kind), ("step1", left), ("step2", right)]);
    step("MergeJoin", "Join", settings.with(keys("keys_1", left_keys)).with(keys("keys_2", right_keys)))
}

/// Of sorted rows. A count is an integer, and a variance comes as its root.
pub fn group(by: &[Column], summaries: &[(Column, Summary, Column)], keeps_rows: bool) -> Step {
    let aggregate = |(result, summary, of): &(Column, Summary, Column)| {
        let kind = match summary {
            Summary::Sum => "SUM",
            Summary::Avg => "AVERAGE",
            Summary::Min => "MIN",
            Summary::Max => "MAX",
            Summary::Count => "COUNT_ALL",
            Summary::Median => "MEDIAN",
            Summary::Stddev | Summary::Variance => "STD_DEV_SAMPLE",
        };
        element("field").set("aggregate", &result.name).set("subject", &of.name).set("type", kind)
    };
    let counts_all = by.is_empty() && !keeps_rows && summaries.iter().all(|(_, summary, _)| *summary == Summary::Count);
    let settings = settings()
        .flag("all_rows", keeps_rows)
        .set_all(&[("directory", TEMPORARY_FOLDER), ("prefix", "group"), ("add_linenr", "N")])
        .flag("give_back_row", counts_all)
        .with(element("group").with_all(by.iter().map(|key| field(&key.name))));
    let title = if by.is_empty() { "Summarize".to_owned() } else { format!("Group by {}", names(by)) };
    step("GroupBy", title, settings.with(fields(summaries.iter().map(aggregate))))
}

/// Keeps the first of the sorted rows that have the same keys.
pub fn first_of_each(keys: &[Name]) -> Step {
    let keys = keys.iter().map(|key| field(key).set("case_insensitive", "N"));
    step(
        "Unique",
        "First of each key",
        settings().set_all(&[("count_rows", "N"), ("reject_duplicate_row", "N")]).with(fields(keys)),
    )
}

/// Follows each row with so many copies, numbered from 1 where the row itself has 0.
pub fn repeat(copies: &str, number: &str) -> Step {
    let settings = settings()
        .set_all(&[("nrclones", "0"), ("addcloneflag", "N"), ("nrcloneinfield", "Y"), ("nrclonefield", copies)])
        .set_all(&[("addclonenum", "Y"), ("clonenumfield", number)]);
    step("CloneRow", "Repeat", settings)
}
