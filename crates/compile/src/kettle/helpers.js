// Kettle hands fields over as objects, which compare by identity. An absent number is NaN inside a script.
exl.number = function (field) { return field == null ? NaN : Number(field); };

exl.text = function (field) { return field == null ? null : String(field); };

exl.orNull = function (x) { return isNaN(x) ? null : x; };

exl.finite = function (x) { return isFinite(x) ? x : NaN; };

exl.firstPresent = function (a, b) { return isNaN(a) ? b : a; };

exl.differ = function (a, b) { return a < b || a > b; };

exl.power = function (a, b) { return isNaN(a) ? NaN : Math.pow(a, b); };

exl.ln = function (x) { return x > 0 ? Math.log(x) : NaN; };

exl.round = function (x, digits) {
  var scale = Math.pow(10, digits);
  return (x < 0 ? -1 : 1) * Math.floor(Math.abs(x) * scale + 0.5) / scale;
};

exl.characters = function (text) { return text.match(/[\ud800-\udbff][\udc00-\udfff]|[\s\S]/g) || []; };

exl.left = function (text, count) { return text == null ? null : exl.characters(text).slice(0, count).join(""); };

exl.size = function (text) { return text == null ? NaN : exl.characters(text).length; };

exl.isFormula = function (text) { return /^'*([=@\t\r][\s\S]|[-+](?![0-9]*[.]?[0-9]*$))/.test(text); };

// The apostrophe keeps a spreadsheet from running a key as a formula.
exl.guarded = function (text) { return exl.isFormula(text) ? "'" + text : text; };

exl.unguarded = function (text) { return text.charAt(0) == "'" && exl.isFormula(text) ? text.slice(1) : text; };

// Days from 1970-01-01, which was a Thursday.
exl.days = function (year, month, day) { return new Date(0).setUTCFullYear(year, month - 1, day) / 86400000; };

// The day that decides where a period belongs: a week's Thursday, or any other period's first day.
exl.anchor = function (period) {
  var parts = period.split("-"), year = Number(parts[0]), part = parts[1] || "01", number = Number(part.slice(1));
  switch (part.charAt(0)) {
    case "W": return (Math.ceil(exl.days(year, 1, 1) / 7) + number - 1) * 7;
    case "Q": return exl.days(year, number * 3 - 2, 1);
    case "S": return exl.days(year, number * 6 - 5, 1);
    default: return exl.days(year, Number(part), Number(parts[2] || 1));
  }
};

exl.monthsIn = { month: 1, quarter: 3, semester: 6, year: 12 };

// The position of the period that holds a day. It grows by one from each period to the next.
exl.holding = function (day, frequency) {
  var date = new Date(day * 86400000);
  if (frequency == "day") return day;
  if (frequency == "week") return Math.floor((day + 3) / 7);
  return Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / exl.monthsIn[frequency]);
};

exl.position = function (period, frequency) { return exl.holding(exl.anchor(period), frequency); };

exl.periodAt = function (position, frequency) {
  var padded = function (number, width) { return ("000" + number).slice(-width); };
  var day = frequency == "day" ? position : frequency == "week" ? position * 7 : exl.days(0, position * exl.monthsIn[frequency] + 1, 1);
  var date = new Date(day * 86400000), year = date.getUTCFullYear(), month = date.getUTCMonth();
  if (!(year >= 1 && year <= 9999)) throw "a period is outside the years 1 to 9999";
  return padded(year, 4) + {
    day: "-" + padded(month + 1, 2) + "-" + padded(date.getUTCDate(), 2),
    week: "-W" + padded(Math.floor((day - exl.days(year, 1, 1)) / 7) + 1, 2),
    month: "-" + padded(month + 1, 2),
    quarter: "-Q" + (month / 3 + 1),
    semester: "-S" + (month / 6 + 1),
    year: ""
  }[frequency];
};

exl.rollUp = function (period, frequency) {
  return period == null ? null : exl.periodAt(exl.position(period, frequency), frequency);
};

exl.advance = function (period, steps, frequency) { return exl.periodAt(exl.position(period, frequency) + steps, frequency); };

exl.periodNumber = function (period, frequency) {
  if (period == null) return NaN;
  if (frequency == "day") return exl.anchor(period) - exl.anchor(period.slice(0, 4)) + 1;
  return frequency == "year" ? 1 : Number(period.slice(5).replace(/[WQS]/, ""));
};

// What a window remembers of the earlier rows, for as long as the keys of its partition stay the same.
exl.memories = {};
exl.memory = function (name, keys) {
  var partition = JSON.stringify(keys), known = exl.memories[name];
  return known && known.partition == partition ? known : (exl.memories[name] = { partition: partition, values: [], rows: 0 });
};

exl.soFar = function (memory, summary, x) {
  if (!isNaN(x)) {
    var total = memory.rows++ ? memory.total : summary == "sum" ? 0 : x;
    memory.total = summary == "count" ? memory.rows : summary == "sum" ? total + x : Math[summary](total, x);
  }
  return memory.rows ? memory.total : summary == "count" ? 0 : NaN;
};

exl.recentSum = function (memory, count, x) {
  if (memory.values.push(x) > count) memory.values.shift();
  return memory.values.reduce(function (total, value) { return total + value; }, 0);
};

exl.lag = function (memory, count, x) { return memory.values.push(x) > count ? memory.values.shift() : NaN; };

exl.rank = function (memory, x) {
  memory.rows++;
  if (x !== memory.last) memory.total = memory.rows;
  memory.last = x;
  return memory.total;
};
