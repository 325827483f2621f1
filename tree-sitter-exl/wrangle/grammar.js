// The grammar is loose on purpose: paths, arguments and the order of statements are checked in Rust, where messages can
// be good.

const PRECEDENCE = {
  traversal: 1, if: 2, default: 3, or: 4, and: 5, not: 6, comparison: 7, sum: 8, product: 9, negation: 10, pipe: 11,
};

const RESERVED = ["from", "let", "where", "explode", "iterate", "filter", "if", "then", "else", "and", "or", "not"];

const separated = (rule) => seq(rule, repeat(seq(",", rule)));
const bracketed = (rule) => seq("(", optional(seq(separated(rule), optional(","))), ")");

module.exports = grammar({
  name: "wrangle",

  word: ($) => $.identifier,
  reserved: { global: () => RESERVED },
  extras: ($) => [/[\p{White_Space}\uFEFF]/, $.comment, $.documentation],
  inline: ($) => [$._name, $._expression, $._statement],

  rules: {
    source_file: ($) => repeat(choice($._statement, ";")),

    _statement: ($) => choice($.from, $.attribute, $.where, $.explode),

    from: ($) =>
      seq("from", separated(field("source", choice($.string, $._name))), repeat(choice($.at_clause, $.with_clause))),
    at_clause: ($) => seq("at", $.selector),
    with_clause: ($) => seq("with", bracketed($.option)),
    option: ($) => seq(field("name", $._name), "=", field("value", choice($._option_value, $.range, $.list))),
    _option_value: ($) => choice($.string, $.number, $._name),
    range: ($) => seq(field("first", $.number), "..", optional(field("last", $.number))),
    list: ($) => bracketed($._option_value),

    attribute: ($) => seq(optional("let"), field("name", $.string), "<<", field("value", $._expression)),
    where: ($) => seq("where", field("condition", $._expression)),
    explode: ($) => seq("explode", field("name", $.string)),

    _expression: ($) =>
      choice($.selector, $.number, $.string, $.constant, $.parenthesized, $.call, $.pipe, $.unary, $.binary, $.conditional),

    constant: () => choice("true", "false", "null"),
    parenthesized: ($) => seq("(", $._expression, ")"),
    call: ($) => seq(field("function", $._name), field("arguments", $.arguments)),
    pipe: ($) =>
      prec.left(
        PRECEDENCE.pipe,
        seq(field("input", $._expression), "->", field("function", $._name), optional(field("arguments", $.arguments))),
      ),
    arguments: ($) => bracketed(choice($._expression, $.field)),
    field: ($) => seq(field("name", $.string), "<<", field("value", $._expression)),

    unary: ($) =>
      choice(prec(PRECEDENCE.not, seq("not", $._expression)), prec(PRECEDENCE.negation, seq("-", $._expression))),

    binary: ($) => {
      const infix = (level, operator) => prec.left(level, seq($._expression, field("operator", operator), $._expression));
      return choice(
        infix(PRECEDENCE.traversal, choice("iterate", "filter")),
        infix(PRECEDENCE.default, "??"),
        infix(PRECEDENCE.or, "or"),
        infix(PRECEDENCE.and, "and"),
        infix(PRECEDENCE.comparison, choice("=", "<>", "!=", "<", "<=", ">", ">=")),
        infix(PRECEDENCE.sum, choice("+", "-")),
        infix(PRECEDENCE.product, choice("*", "/", "%")),
      );
    },

    conditional: ($) => prec.right(PRECEDENCE.if, seq("if", $._expression, "then", $._expression, "else", $._expression)),

    _name: ($) => choice($.identifier, $.quoted_name),
    identifier: () => /[_\p{XID_Start}]\p{XID_Continue}*/,
    quoted_name: () => /`[^`\r\n]+`/,
    selector: () => /t"([^"\r\n]|"")*"/,
    number: () => /([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?/,
    string: () => /"([^"\r\n]|"")*"/,
    documentation: () => token(prec(1, /\/\/\/[^\r\n]*/)),
    comment: () => token(choice(/\/\/[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});
