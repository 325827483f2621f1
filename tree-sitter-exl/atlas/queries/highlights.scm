; Later patterns win.
[(identifier) (quoted_name)] @variable
(number) @number
(string) @string
(comment) @comment

[
  "table" "stream" "source" "with" "memory" "btree" "insert" "into" "values" "update" "set" "delete"
  "select" "distinct" "from" "where" "group" "by" "having" "order" "asc" "desc" "nulls" "first" "last" "limit" "offset"
  "union" "intersect" "except" "all" "as" "join" "inner" "cross" "left" "outer" "on" "using"
  "partition" "rows" "range" "preceding" "cast"
] @keyword
["aggregate" "function"] @keyword.function
["initialize" "iterate" "revise" "terminate"] @label
["case" "when" "then" "else" "end"] @keyword.conditional
["and" "or" "not" "in" "is" "like" "between" "exists"] @keyword.operator
"null" @constant.builtin
["=" "<>" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" "^" "||" ".."] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ";" ":" "."] @punctuation.delimiter

(type (identifier) @type.builtin)
(typed_literal (identifier) @type.builtin)
(window unit: (_) @keyword)
(routine name: (_) @function)
(call function: (_) @function.call)
(column name: (_) @variable.member)
(assignment column: (_) @variable.member)
(column_definition name: (_) @variable.member)
(routine parameters: (columns (column_definition name: (_) @variable.parameter)))
(table name: (_) @type)
(_ table: (_) @type)
(relation rows: [(identifier) (quoted_name)] @type)
(option name: (_) @property)
(source input: (string) @string.special.path)
