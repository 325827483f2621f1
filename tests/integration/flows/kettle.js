// A stand-in for Kitchen, for Rhino, which is the JavaScript engine inside Kettle. It follows the job in the working
// folder, runs the scripts as they are, and imitates the other steps. Where Kettle would silently give wrong rows, as
// for an unsorted join, it fails.

var Files = java.nio.file.Files;

function parse(path) {
  var tree = function (node) {
    var children = [];
    for (var child = node.firstChild; child; child = child.nextSibling) {
      if (child.nodeType == 1) children.push(tree(child));
    }
    return { tag: String(node.tagName), text: children.length ? "" : String(node.textContent), children: children };
  };
  return tree(javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(path.toFile()).documentElement);
}

function all(node, path) {
  return path.split("/").reduce((nodes, tag) => [].concat.apply([], nodes.map((it) => it.children.filter((child) => child.tag == tag))), [node]);
}

function texts(node, path) {
  return all(node, path).map((it) => it.text);
}

function text(node, path) {
  var found = texts(node, path);
  if (found.length != 1) throw "expected one " + path;
  return found[0];
}

function locate(location) {
  return java.nio.file.Paths.get(decodeURIComponent(location.replace("${Internal.Entry.Current.Directory}", ".")));
}

function table(fields, rows) {
  var folded = fields.map((name) => name.toLowerCase());
  if (folded.some((name, at) => folded.indexOf(name) != at)) throw "a field is there twice: " + fields;
  return { fields: fields, rows: rows };
}

function positions(input, names) {
  return names.map(function (name) {
    if (input.fields.indexOf(name) < 0) throw "no field " + name + " among " + input.fields;
    return input.fields.indexOf(name);
  });
}

function compare(a, b) {
  return a === b ? 0 : a === null ? -1 : b === null ? 1 : a < b ? -1 : 1;
}

// The runs of rows with equal keys, which must be sorted.
function runs(input, names) {
  var keys = positions(input, names), found = [];
  input.rows.forEach(function (row, at) {
    var order = at ? keys.reduce((order, key) => order || compare(row[key], input.rows[at - 1][key]), 0) : 1;
    if (order < 0) throw "the rows are not sorted by " + names;
    if (order) found.push([]);
    found[found.length - 1].push(row);
  });
  return found;
}

var sum = (values) => values.reduce((a, b) => a + b, 0);
var SUMMARIES = {
  SUM: sum,
  AVERAGE: (values) => sum(values) / values.length,
  MIN: (values) => Math.min.apply(null, values),
  MAX: (values) => Math.max.apply(null, values),
  COUNT_ALL: (values) => values.length,
  MEDIAN: (values) => (values.sort(compare)[values.length >> 1] + values[(values.length - 1) >> 1]) / 2,
  STD_DEV_SAMPLE: (values) => Math.sqrt(sum(values.map((x) => Math.pow(x - sum(values) / values.length, 2))) / (values.length - 1)),
};

var STEPS = {
  CsvInput: function (step) {
    var content = String(Files.readString(locate(text(step, "filename")))), cells = /(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g;
    var types = texts(step, "fields/field/type"), rows = [], row = [], match;
    while ((match = cells.exec(content))) {
      var cell = match[1] ? match[1].replace(/""/g, '"') : match[2];
      row.push(rows.length && types[row.length] == "Integer" ? Number(cell) : cell);
      if (match[3] == "\n") rows.push(row.splice(0));
    }
    if (String(rows[0]) != String(texts(step, "fields/field/name"))) throw "other headings: " + rows[0];
    return table(rows[0], rows.slice(1));
  },
  TextFileOutput: function (step, input) {
    var names = texts(step, "fields/field/name"), chosen = positions(input, names), path = locate(text(step, "file/name"));
    var cell = (value) => (/[,;"\t\n]/.test(value) ? '"' + value.replace(/"/g, '""') + '"' : value);
    Files.createDirectories(path.parent);
    Files.writeString(path, [names].concat(input.rows.map((row) => chosen.map((at) => row[at]))).map((row) => row.map(cell) + "\n").join(""));
    return input;
  },
  RowGenerator: (step) => table(texts(step, "fields/field/name"), [texts(step, "fields/field/nullif").map(Number)]),
  ScriptValueMod: function (step, input) {
    var scripts = texts(step, "jsScripts/jsScript/jsScript_script"), outputs = all(step, "fields/field");
    var names = texts(step, "fields/field/name"), added = names.filter((name, at) => text(outputs[at], "replace") == "N");
    var result = table(input.fields.concat(added), []), places = positions(result, names), types = texts(step, "fields/field/type");
    var body = "var trans_Status = 0;\n" + scripts[0] + "\nreturn trans_Status ? null : [" + names + "];";
    var run = new Function("var CONTINUE_TRANSFORMATION = 0, SKIP_TRANSFORMATION = 1;\n" + scripts[1] + "\nreturn function (" + input.fields + ") {" + body + "};")();
    input.rows.forEach(function (row) {
      var values = run.apply(null, row.map((value) => (value === null ? null : Object(value))));
      if (!values) return;
      result.rows.push((row = row.slice()));
      values.forEach(function (value, at) {
        if (value !== null && typeof value != (types[at] == "String" ? "string" : "number")) throw names[at] + " is no " + types[at];
        row[places[at]] = value;
      });
    });
    return result;
  },
  SelectValues: function (step, input) {
    var names = texts(step, "fields/field/name"), chosen = positions(input, names);
    return table(texts(step, "fields/field/rename").map((name, at) => name || names[at]), input.rows.map((row) => chosen.map((at) => row[at])));
  },
  SortRows: function (step, input, inputs) {
    var keys = positions(input, texts(step, "fields/field/name")), signs = texts(step, "fields/field/ascending").map((it) => (it == "Y" ? 1 : -1));
    if (inputs.some((other) => String(other.fields) != String(input.fields))) throw "streams of different layouts meet";
    var rows = [].concat.apply([], inputs.map((it) => it.rows).reverse());
    return table(input.fields, rows.sort((a, b) => keys.reduce((order, key, at) => order || signs[at] * compare(a[key], b[key]), 0)));
  },
  MergeJoin: function (step, _, inputs) {
    var sides = [1, 2].map(function (number) {
      var input = inputs.find((it) => it.step == text(step, "step" + number)), names = texts(step, "keys_" + number + "/key");
      var keys = positions(input, names);
      return { input: input, runs: runs(input, names), key: (row) => JSON.stringify(keys.map((at) => row[at])) };
    });
    var partners = {}, rows = [], none = text(step, "join_type") == "INNER" ? [] : [sides[1].input.fields.map(() => null)];
    sides[1].runs.forEach((run) => (partners[sides[1].key(run[0])] = run));
    sides[0].input.rows.forEach((row) => (partners[sides[0].key(row)] || none).forEach((other) => rows.push(row.concat(other))));
    return table(sides[0].input.fields.concat(sides[1].input.fields), rows);
  },
  GroupBy: function (step, input) {
    var names = texts(step, "group/field/name"), keys = positions(input, names), groups = runs(input, names), rows = [];
    var subjects = positions(input, texts(step, "fields/field/subject")), keepsRows = text(step, "all_rows") == "Y";
    if (!groups.length && text(step, "give_back_row") == "Y") groups.push([]);
    groups.forEach(function (group) {
      var summaries = texts(step, "fields/field/type").map(function (type, at) {
        var values = group.map((row) => row[subjects[at]]).filter((value) => value !== null);
        if (values.some((value) => typeof value != "number")) throw "a text is summarized";
        return values.length || type == "COUNT_ALL" ? SUMMARIES[type](values) : null;
      });
      (keepsRows ? group : [keys.map((at) => group[0][at])]).forEach((row) => rows.push(row.concat(summaries)));
    });
    return table((keepsRows ? input.fields : names).concat(texts(step, "fields/field/aggregate")), rows);
  },
  Unique: (step, input) => table(input.fields, runs(input, texts(step, "fields/field/name")).map((run) => run[0])),
  CloneRow: function (step, input) {
    var copies = positions(input, [text(step, "nrclonefield")])[0], rows = [];
    input.rows.forEach(function (row) {
      for (var number = 0; number <= row[copies]; number++) rows.push(row.concat(number));
    });
    return table(input.fields.concat(text(step, "clonenumfield")), rows);
  },
};

function transform(path) {
  var transformation = parse(path), hops = all(transformation, "order/hop"), outputs = {};
  all(transformation, "step").forEach(function (step) {
    var name = text(step, "name"), inputs = hops.filter((hop) => text(hop, "to") == name).map((hop) => outputs[text(hop, "from")]);
    try {
      var output = STEPS[text(step, "type")](step, inputs[0], inputs);
      outputs[name] = { step: name, fields: output.fields, rows: output.rows };
    } catch (error) {
      java.lang.System.err.println(path + ", " + name + ": " + error);
      quit(1);
    }
  });
}

texts(parse(locate("program.kjb")), "entries/entry/filename").map(locate).forEach(transform);
