// The grammar is loose on purpose: which argument suits which function is checked in Rust, where messages can be good.

const PRECEDENCE = { if: 1, or: 2, and: 3, not: 4, comparison: 5, sum: 6, product: 7, negation: 8, power: 9, call: 10 };

const RESERVED = [
  "cube", "mapping", "param", "def", "output", "assert", "warn", "test", "from", "where", "combine", "with", "group",
  "by", "except", "complete", "within", "for", "as", "if", "then", "else", "and", "or", "not", "in",
];

const separated = (rule) => seq(rule, repeat(seq(",", rule)));
const bracketed = (rule) => seq("(", optional(seq(separated(rule), optional(","))), ")");

module.exports = grammar({
  name: "exl",

  word: ($) => $.identifier,
  reserved: { global: () => RESERVED },
  extras: ($) => [/[\p{White_Space}\uFEFF]/, $.comment, $.documentation],
  inline: ($) => [$._name, $._expression, $._statement],

  rules: {
    source_file: ($) => repeat(choice($._statement, ";")),

    _statement: ($) =>
      choice($.assignment, $.declaration, $.parameter, $.definition, $.output, $.assertion, $.test),

    assignment: ($) => seq(field("name", $._name), ":=", field("value", $._expression)),

    declaration: ($) =>
      seq(
        field("kind", choice("cube", "mapping")),
        field("name", $._name),
        optional($.structure),
        "from",
        separated($.source),
        repeat(choice($.where_clause, $.combine_clause, $.with_clause)),
      ),

    structure: ($) => seq(bracketed($.key), "->", $.measure),
    key: ($) => seq(field("name", $._name), ":", field("type", $._name), optional($._column)),
    measure: ($) => seq(field("name", $._name), optional($._column)),
    _column: ($) => seq("=", field("column", choice($.string, $.number, $._name, $.tuple))),

    // `values` and `table` are not reserved, so they are names here.
    source: ($) =>
      choice(field("path", $.string), seq(field("name", $._name), optional(field("argument", choice($.string, $.tuple))))),

    where_clause: ($) => seq("where", field("condition", $._expression)),
    combine_clause: ($) => seq("combine", field("aggregate", choice($._name, $.call))),
    with_clause: ($) => seq("with", bracketed($.option)),
    option: ($) => seq(field("name", $._name), "=", field("value", choice($._expression, $.range))),
    range: ($) => seq(field("first", choice($.number, $._name)), "..", optional(field("last", choice($.number, $._name)))),

    parameter: ($) =>
      seq("param", field("name", $._name), ":", field("type", $._name), optional(seq("=", field("default", $._expression)))),

    definition: ($) =>
      seq("def", field("name", $._name), bracketed(field("parameter", $._name)), ":=", field("body", $._expression)),

    output: ($) => seq("output", separated(field("name", $._name))),

    assertion: ($) =>
      seq(
        field("kind", choice("assert", "warn")),
        field("name", $._name),
        optional(seq("for", field("keys", $._expression))),
        ":",
        field("condition", $._expression),
      ),

    test: ($) =>
      seq(
        "test",
        field("name", $._name),
        ":",
        field("equality", $._expression),
        optional(seq("within", field("tolerance", $._expression))),
      ),

    _expression: ($) => choice($._name, $.number, $.string, $.tuple, $.call, $.unary, $.binary, $.conditional),

    tuple: ($) => bracketed($._expression),
    call: ($) => prec(PRECEDENCE.call, seq(field("function", $._name), bracketed(choice($._expression, $.argument)))),

    // An argument with keywords. The plain arguments after `group by` are groups too.
    argument: ($) => {
      const alias = seq("as", field("alias", $._name));
      const value = field("value", $._expression);
      const complete = seq("complete", optional(field("minimum", $.tuple)), field("value", choice($.call, $._name)));
      return choice(
        seq("group", choice("by", "except"), choice(value, complete), optional(alias)),
        seq(complete, optional(alias)),
        seq(value, alias),
        seq("within", value),
      );
    },

    unary: ($) =>
      choice(
        prec(PRECEDENCE.not, seq("not", $._expression)),
        prec(PRECEDENCE.negation, seq(choice("-", "+"), $._expression)),
      ),

    binary: ($) => {
      const infix = (operator) => seq($._expression, operator, $._expression);
      return choice(
        prec.left(PRECEDENCE.or, infix("or")),
        prec.left(PRECEDENCE.and, infix("and")),
        prec.left(PRECEDENCE.comparison, infix(choice("=", "<>", "!=", "<", "<=", ">", ">=", "in", $.not_in))),
        prec.left(PRECEDENCE.sum, infix(choice("+", "-"))),
        prec.left(PRECEDENCE.product, infix(choice("*", "/"))),
        prec.right(PRECEDENCE.power, infix("^")),
      );
    },
    not_in: () => prec(PRECEDENCE.comparison, seq("not", "in")),

    conditional: ($) => prec.right(PRECEDENCE.if, seq("if", $._expression, "then", $._expression, "else", $._expression)),

    _name: ($) => choice($.identifier, $.quoted_name),
    identifier: () => /[_\p{XID_Start}]\p{XID_Continue}*/,
    quoted_name: () => /`[^`\r\n]+`/,
    number: () => /([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?/,
    string: () => /"([^"\r\n]|"")*"/,
    documentation: () => token(prec(1, /\/\/\/[^\r\n]*/)),
    comment: () => token(choice(/\/\/[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
