; Later patterns win.
[(identifier) (quoted_name)] @variable
(number) @number
(string) @string
(selector) @variable.member
(constant) @constant.builtin
(comment) @comment
(documentation) @comment.documentation

["from" "at" "with" "let" "where" "explode"] @keyword
["iterate" "filter"] @keyword.repeat
["if" "then" "else"] @keyword.conditional
["and" "or" "not"] @keyword.operator
["<<" "->" "??" "=" "<>" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" ".."] @operator
["(" ")"] @punctuation.bracket
["," ";"] @punctuation.delimiter

(call function: (_) @function.call)
(pipe function: (_) @function.call)
(attribute name: (_) @property)
(field name: (_) @property)
(explode name: (_) @property)
(option name: (_) @property)
(from source: (string) @string.special.path)
(from source: [(identifier) (quoted_name)] @module)
