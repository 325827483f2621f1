//! What the language's own words mean. The operators and a source's options have their tables elsewhere.

use exl_model::schema::DimType;

/// Markdown for a keyword, a symbol or a word with a fixed meaning.
pub(super) fn explanation(word: &str) -> Option<&'static str> {
    Some(match word {
        "cube" => "Declares a cube that is read from data. Without a structure, the data gives one.",
        "mapping" => "Declares a function from members to a member, such as a hierarchy, to group or filter by.",
        "param" => "Declares a value that `exl run --set NAME=VALUE` can change. It stands wherever a literal can.",
        "def" => "Defines an operator. Its arguments are cubes, numbers or dimensions, and each call is checked.",
        "output" => "Names the results. Without it, they are the derived cubes that no other cube uses.",
        "assert" => {
            "A condition that must be true at every key, or the run publishes nothing. An absent partner fails it."
        }
        "warn" => "Like `assert`, but the run only reports the offenders, and publishes its results.",
        "test" => "Two cubes that must have the same keys and values. `exl test` runs it.",
        "from" => "The data: paths or globs, wrangle tables, `values (…)` or `table \"…\"`. Several are read as one.",
        "where" => "Keeps only the rows whose columns pass this condition.",
        "combine" => "The aggregate that merges rows with the same key. Without it, a repeated key is an error.",
        "with" => "Options for reading the file.",
        "group" | "by" => "`group by` lists the result's dimensions: the operand's own, roll-ups of time, or mappings.",
        "except" => "`group except` lists the dimensions to collapse, and keeps all the others.",
        "complete" => "Leaves out a group if one of its series lacks a period. `complete(15)` asks for 15 from each.",
        "within" => {
            "In a series operator, starts afresh in each such period. In a test, the largest difference allowed."
        }
        "for" => "Checks the condition at the keys of this cube.",
        "as" => "Gives the dimension this name.",
        "if" | "then" | "else" => "Chooses a value at each key. It is absent where the condition is unknown.",
        "and" => "True if both are true, false if either is false, and else unknown.",
        "or" => "True if either is true, false if both are false, and else unknown.",
        "not" => "The opposite. What is unknown stays unknown.",
        "in" => "Whether the value is one of a list, as in `geo in (\"IT\", \"FR\")`.",
        "+" | "-" | "*" | "^" => "Matches tuples on their common dimensions. A key without a partner is lost.",
        "/" => "Matches tuples on their common dimensions. A key without a partner, or with a zero divisor, is lost.",
        "values" => "Rows written in the program: each key's members, then its value.",
        "table" => "A table or view in PostgreSQL.",
        "columns" => "The members are the headings of the columns that are not otherwise used.",
        "max_gap" => "Only gaps of up to this many periods are closed.",
        "period" => "The length of the seasonal cycle. By default it follows from the frequency.",
        "window" => "The span of the seasonal smoother, as R's `s.window`. Without it, the seasonal part is fixed.",
        "robust" => "Whether outliers get less weight.",
        "log" => "Whether to decompose the logarithm, for a seasonal pattern that grows with the level.",
        _ => return None,
    })
}

/// Markdown for the type of a dimension, or of a parameter that is a number.
pub(super) fn type_explanation(ty: Option<DimType>) -> String {
    match ty {
        None => "A number.".into(),
        Some(DimType::Text) => "Text, such as a code or a name.".into(),
        Some(DimType::Int) => "A whole number.".into(),
        Some(DimType::Time(frequency)) => format!("A period of time, written as in `{}`.", frequency.example()),
    }
}
