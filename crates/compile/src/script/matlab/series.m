% For each row, the number of its series.
function numbers = series_numbers(cube, time)
    numbers = group_numbers(columns_of(cube, key_names(rmfield(cube, time))), numel(cube.value));
end

% Each row gets the item of the row that is some steps later, or NaN.
function items = neighbour(column, steps)
    padded = [NaN; column; NaN];
    items = padded((1:numel(column))' + 1 + steps);
end

% A cube sorted by series and time, and for each row: whether it starts a series, and whether it follows the row before.
function [cube, starts, follows] = as_series(cube, time)
    numbers = series_numbers(cube, time);
    [~, rows] = sortrows([numbers, cube.(time)]);
    cube = rows_of(cube, rows(:));
    starts = numbers(rows, :) ~= neighbour(numbers(rows, :), -1);
    follows = ~starts & cube.(time) == neighbour(cube.(time), -1) + 1;
end

% Gives a function the rows from each start up to the next, and joins its results.
function values = by_stretch(starts, compute)
    values = NaN(size(starts));
    bounds = find([starts; true]);
    for k = 1:numel(bounds) - 1
        rows = (bounds(k):bounds(k + 1) - 1)';
        values(rows) = compute(rows);
    end
end

function opens = opens_period(periods, frequency, coarser)
    opens = periods == first_part(roll_up(periods, frequency, coarser), coarser, frequency);
end

% Accumulates from the start of each series, or of each coarser period, up to the first gap.
function cube = running(accumulate, cube, time, frequency, coarser)
    [cube, opens, follows] = as_series(cube, time);
    if nargin > 3
        opens = opens_period(cube.(time), frequency, coarser);
    end
    totals = by_stretch(opens | ~follows, @(rows) accumulate(cube.value(rows)));
    has_start = by_stretch(opens | ~follows, @(rows) opens(rows(1)));
    cube = with_values(cube, pick(has_start, totals, NaN));
end

function cube = difference(cube, time, frequency, coarser)
    [cube, ~, follows] = as_series(cube, time);
    change = pick(follows, cube.value - neighbour(cube.value, -1), NaN);
    if nargin > 2
        change = pick(opens_period(cube.(time), frequency, coarser), cube.value, change);
    end
    cube = with_values(cube, change);
end

function cube = moving_sum(cube, time, count)
    [cube, ~, follows] = as_series(cube, time);
    is_whole = by_stretch(~follows, @(rows) rows - rows(1) + 1) >= count;
    if any(is_whole)
        cube.value = filter(ones(count, 1), 1, cube.value);
    end
    cube = with_values(cube, pick(is_whole, cube.value, NaN));
end

function cube = moving_avg(cube, time, count)
    cube = moving_sum(cube, time, count);
    cube.value = cube.value / count;
end

% Repeats each row at as many periods as its span says, from its own on. Also gives each new row's origin and step.
function [cube, rows, steps] = stretched(cube, time, spans, original_rows)
    if sum(spans) - original_rows > 1e8
        error('a series operator would add over 100,000,000 keys');
    end
    firsts = cumsum(spans) - spans + 1;
    is_first = false(sum(spans), 1);
    is_first(firsts) = true;
    rows = cumsum(is_first);
    steps = (1:sum(spans))' - firsts(rows, :);
    cube = shifted(rows_of(cube, rows), time, steps);
end

% The periods that each row stands for: its own, and the gap after it if that is to be closed.
function [cube, spans] = gap_spans(cube, time, max_gap)
    if nargin < 3
        max_gap = Inf;
    end
    [cube, starts] = as_series(cube, time);
    distance = neighbour(cube.(time), 1) - cube.(time);
    spans = pick(neighbour(starts, 1) == 0 & distance <= max_gap + 1, distance, 1);
end

function cube = fill_gaps(cube, time, varargin)
    [cube, spans] = gap_spans(cube, time, varargin{:});
    cube = stretched(cube, time, spans, numel(spans));
end

function cube = interpolate_gaps(cube, time, varargin)
    [cube, spans] = gap_spans(cube, time, varargin{:});
    rise = neighbour(cube.value, 1) - cube.value;
    [cube, rows, steps] = stretched(cube, time, spans, numel(spans));
    cube = with_values(cube, cube.value + pick(steps > 0, rise(rows, :) .* (steps ./ spans(rows, :)), 0));
end

function cube = densify(cube, time, default)
    if ~isempty(cube.value)
        firsts = extended(keep(cube, firsts_of(series_numbers(cube, time))), time, min(cube.(time)));
        spans = repeated(max(cube.(time)) - min(cube.(time)) + 1, firsts.value);
        dense = stretched(firsts, time, spans, numel(cube.value));
        cube = with_values(dense, at(cube, dense, default));
    end
end

function cube = latest_run(cube, time)
    [cube, starts, follows] = as_series(cube, time);
    ends_series = neighbour(starts, 1) ~= 0;
    cube = keep(cube, by_stretch(~follows, @(rows) ends_series(rows(end))));
end

function cube = rebase(cube, time, is_base)
    if ~isempty(cube.value)
        numbers = series_numbers(cube, time);
        base = accumarray(numbers, cube.value .* is_base) ./ accumarray(numbers, double(is_base));
        cube = with_values(cube, cube.value * 100 ./ base(numbers));
    end
end

function cube = linear_trend(cube, time)
    [cube, starts] = as_series(cube, time);
    fit = @(y, x) mean(y) + slope(y, x) * deviations(x);
    cube = with_values(cube, by_stretch(starts, @(rows) fit(cube.value(rows), cube.(time)(rows))));
end
