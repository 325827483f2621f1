// The grammar is loose on purpose: types, units and what may stand where are checked in Rust, where messages can be good.

const PRECEDENCE = { or: 1, and: 2, not: 3, comparison: 4, concatenation: 5, sum: 6, product: 7, negation: 8, power: 9 };

// Any other keyword is a name wherever it cannot be a keyword.
const RESERVED = `select distinct from where group having order limit union intersect except join on as and or not in is
  like between exists case when then else null insert into values update set delete table`.split(/\s+/);

const anyCase = (word) => new RegExp(word, "i");
const keyword = (word) => alias(anyCase(word), word);
const keywords = (words) => seq(...words.split(" ").map(keyword));
const oneOf = (words) => choice(...words.split(" ").map(keyword));
const separated = (rule) => seq(rule, repeat(seq(",", rule)));
const bracketed = (rule) => seq("(", separated(rule), ")");

module.exports = grammar({
  name: "atlas",

  word: ($) => $.identifier,
  reserved: { global: () => RESERVED.map(anyCase) },
  extras: ($) => [/[\p{White_Space}\uFEFF]/, $.comment],
  inline: ($) => [$._name],

  rules: {
    source_file: ($) => seq(repeat($._item), optional($._statement)),
    _item: ($) => choice($.routine, $.block, seq($._statement, ";"), ";"),
    _statement: ($) => choice($.table, $.query, $.insert, $.update, $.delete),

    routine: ($) =>
      seq(
        field("kind", oneOf("aggregate function")),
        field("name", $._name),
        field("parameters", $.columns),
        ":",
        field("returns", choice($.type, $.columns)),
        $.body,
      ),
    block: ($) => seq(repeat1(seq(oneOf("initialize iterate revise terminate"), ":")), $.body),
    body: ($) => seq("{", repeat($._item), optional($._statement), "}"),

    table: ($) =>
      seq(
        field("kind", oneOf("table stream")),
        field("name", $._name),
        field("columns", $.columns),
        repeat(choice(keyword("memory"), $.index, $.source)),
        optional(seq(keyword("as"), field("rows", choice($.query, $.subquery)))),
      ),
    columns: ($) => seq("(", optional(separated($.column_definition)), ")"),
    column_definition: ($) => seq(field("name", $._name), optional(":"), field("type", $.type)),
    type: ($) => seq($.identifier, optional(bracketed($.number))),
    index: ($) => seq(keyword("btree"), $.names),
    names: ($) => bracketed($._name),
    source: ($) => seq(keyword("source"), field("input", choice($.string, $._name)), optional($.options)),
    options: ($) => seq(keyword("with"), bracketed($.option)),
    option: ($) => seq(field("name", $._name), "=", field("value", choice($._option_value, $.range, $.option_list))),
    _option_value: ($) => choice($.string, $.number, $._name),
    range: ($) => seq(field("first", $.number), "..", optional(field("last", $.number))),
    option_list: ($) => bracketed($._option_value),

    insert: ($) =>
      seq(
        keywords("insert into"),
        field("table", $._name),
        optional(field("columns", $.names)),
        field("rows", choice($.query, $.subquery)),
      ),
    update: ($) => seq(keyword("update"), $._target, keyword("set"), separated($.assignment), optional($.where)),
    assignment: ($) => seq(field("column", $._name), "=", field("value", $._expression)),
    delete: ($) => seq(keywords("delete from"), $._target, optional($.where)),
    _target: ($) => seq(field("table", $._name), optional($.alias)),

    query: ($) =>
      seq(choice($.select, $.values, seq($.subquery, $.arm)), repeat($.arm), optional($.order_by), optional($.limit)),
    arm: ($) =>
      seq(oneOf("union intersect except"), optional(keyword("all")), choice($.select, $.values, $.subquery)),
    subquery: ($) => seq("(", $.query, ")"),
    values: ($) => seq(keyword("values"), separated($.list)),
    select: ($) =>
      seq(
        keyword("select"),
        optional(keyword("distinct")),
        separated($.item),
        optional($.from),
        optional($.where),
        optional($.group_by),
        optional($.having),
      ),
    item: ($) => choice($.star, seq($._expression, optional($.alias))),
    star: ($) => seq(optional(seq($._name, ".")), "*"),
    alias: ($) => seq(optional(keyword("as")), field("name", $._name)),

    from: ($) => seq(keyword("from"), $.relation, repeat(choice(seq(",", $.relation), $.join))),
    join: ($) =>
      seq(
        optional(field("kind", oneOf("inner cross left right full natural"))),
        optional(keyword("outer")),
        keyword("join"),
        $.relation,
        optional(choice($.on, $.using)),
      ),
    on: ($) => seq(keyword("on"), $._expression),
    using: ($) => seq(keyword("using"), $.names),
    relation: ($) =>
      seq(
        field("rows", choice($._name, $.subquery, $.table_call)),
        optional(choice(seq($.alias, optional(choice($.names, $.window))), seq($.window, optional($.alias)))),
      ),
    table_call: ($) => seq(keyword("table"), "(", $.call, ")"),
    window: ($) =>
      seq(
        "[",
        optional($.partition_by),
        choice(
          seq(keyword("rows"), field("size", $.number)),
          seq(keyword("range"), field("size", $.number), field("unit", $.identifier)),
        ),
        keyword("preceding"),
        optional($.where),
        "]",
      ),
    partition_by: ($) => seq(keywords("partition by"), separated($._expression)),
    where: ($) => seq(keyword("where"), $._expression),
    group_by: ($) => seq(keywords("group by"), separated($._expression)),
    having: ($) => seq(keyword("having"), $._expression),
    order_by: ($) => seq(keywords("order by"), separated($.ordering)),
    ordering: ($) =>
      seq($._expression, optional(oneOf("asc desc")), optional(seq(keyword("nulls"), oneOf("first last")))),
    limit: ($) => seq(keyword("limit"), $._expression, optional(seq(keyword("offset"), $._expression))),

    _expression: ($) =>
      choice(
        $.number, $.string, $.null, $.typed_literal, $.column, $.call, $.cast, $.case, $.list, $.subquery, $.exists,
        $.unary, $.binary, $.is_null, $.like, $.between, $.in,
      ),
    null: () => keyword("null"),
    typed_literal: ($) => seq($.identifier, $.string),
    column: ($) => seq(optional(seq(field("table", $._name), ".")), field("name", $._name)),
    call: ($) =>
      seq(
        field("function", $._name),
        "(",
        optional(choice("*", $.query, seq(optional(keyword("distinct")), separated($._expression)))),
        ")",
      ),
    cast: ($) => seq(keyword("cast"), "(", $._expression, keyword("as"), $.type, ")"),
    case: ($) => seq(keyword("case"), optional($._expression), repeat1($.when), optional($.else), keyword("end")),
    when: ($) => seq(keyword("when"), $._expression, keyword("then"), $._expression),
    else: ($) => seq(keyword("else"), $._expression),
    list: ($) => bracketed($._expression),
    exists: ($) => seq(keyword("exists"), $.subquery),

    unary: ($) =>
      choice(
        prec(PRECEDENCE.not, seq(keyword("not"), $._expression)),
        prec(PRECEDENCE.negation, seq(choice("-", "+"), $._expression)),
      ),
    binary: ($) => {
      const infix = (operator) => seq($._expression, field("operator", operator), $._expression);
      return choice(
        prec.left(PRECEDENCE.or, infix(keyword("or"))),
        prec.left(PRECEDENCE.and, infix(keyword("and"))),
        prec.left(PRECEDENCE.comparison, infix(choice("=", "<>", "!=", "<", "<=", ">", ">="))),
        prec.left(PRECEDENCE.concatenation, infix("||")),
        prec.left(PRECEDENCE.sum, infix(choice("+", "-"))),
        prec.left(PRECEDENCE.product, infix(choice("*", "/", "%"))),
        prec.right(PRECEDENCE.power, infix("^")),
      );
    },
    is_null: ($) => prec.left(PRECEDENCE.comparison, seq($._expression, keyword("is"), negated(keyword("null")))),
    like: ($) => prec.left(PRECEDENCE.comparison, seq($._expression, negated(keyword("like")), $._expression)),
    between: ($) =>
      prec.left(
        PRECEDENCE.comparison,
        seq($._expression, negated(keyword("between")), $._expression, keyword("and"), $._expression),
      ),
    in: ($) => prec.left(PRECEDENCE.comparison, seq($._expression, negated(keyword("in")), choice($.list, $.subquery))),

    _name: ($) => choice($.identifier, $.quoted_name),
    identifier: () => /[_\p{XID_Start}]\p{XID_Continue}*/,
    quoted_name: () => /"([^"\r\n]|"")*"|`[^`\r\n]+`/,
    number: () => /([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]+)?/,
    string: () => /'([^'\r\n]|'')*'/,
    comment: () => token(choice(/--[^\r\n]*/, /\/\*[^*]*\*+([^/*][^*]*\*+)*\//)),
  },
});

function negated(rule) {
  return seq(optional(keyword("not")), rule);
}
