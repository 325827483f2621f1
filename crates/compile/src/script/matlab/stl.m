% One part of each series' seasonal decomposition: 'trend', 'seasonal', 'remainder' or 'adjusted'.
function cube = stl_part(cube, time, part, decompose, cycle, window, scale)
    [cube, starts, follows] = as_series(cube, time);
    takes_logs = nargin > 6 && strcmp(scale, 'log');
    if any(~starts & ~follows)
        error('stl cannot decompose a series with a gap');
    elseif any(by_stretch(starts, @numel) <= 2 * cycle)
        error('stl needs more than two periods of %d', cycle);
    elseif takes_logs && any(cube.value <= 0)
        error('stl with log needs positive values');
    end
    part_of = @(x) getfield(decompose(x, cycle, window), part);
    if takes_logs
        cube = with_values(cube, exp(by_stretch(starts, @(rows) part_of(log(cube.value(rows))))));
    else
        cube = with_values(cube, by_stretch(starts, @(rows) part_of(cube.value(rows))));
    end
end

function parts = plain_stl(x, cycle, window)
    parts = stl_passes(x, cycle, window, 2, false);
end

function parts = robust_stl(x, cycle, window)
    parts = stl_passes(x, cycle, window, 16, true);
end

% Seasonal decomposition by loess, with the defaults of R's stl.
function parts = stl_passes(x, cycle, window, passes, is_robust)
    n = numel(x);
    width = window;
    if strcmp(window, 'periodic')
        width = 10 * n + 1;
    end
    average = @(y, count) conv(y, ones(count, 1), 'valid') / count;
    [trend, weights, cycles] = deal(zeros(n, 1), ones(n, 1), zeros(n + 2 * cycle, 1));
    for pass = 1:passes
        for phase = 1:cycle
            own = phase:cycle:n;
            cycles(phase:cycle:end) = smoothed_beyond(x(own) - trend(own), weights(own), width);
        end
        drift = smoothed(average(average(average(cycles, cycle), cycle), 3), ones(n, 1), made_odd(cycle), true);
        seasonal = cycles(cycle + (1:n)) - drift;
        trend = smoothed(x - seasonal, weights, made_odd(ceil(1.5 * cycle / (1 - 1.5 / width))), true);
        if is_robust
            errors = abs(x - (trend + seasonal));
            weights = tapered(errors, 6 * median(errors), 2);
        end
    end
    if strcmp(window, 'periodic')
        for phase = 1:cycle
            seasonal(phase:cycle:n) = mean(seasonal(phase:cycle:n));
        end
    end
    parts = struct('trend', trend, 'seasonal', seasonal, 'remainder', x - seasonal - trend, 'adjusted', x - seasonal);
end

function number = made_odd(number)
    number = floor(number / 2) * 2 + 1;
end

% Bisquare or tricube weights.
function weights = tapered(distances, reach, exponent)
    weights = (1 - (distances ./ reach) .^ exponent) .^ exponent;
    weights(distances > 0.999 * reach) = 0;
    weights(distances <= 0.001 * reach) = 1;
end

% The loess estimates at some places, each from the window with that start. One is NaN if no point has weight.
function fits = local_fits(y, weights, width, is_linear, places, starts)
    n = numel(y);
    near = starts + (0:min(width, n) - 1);
    reach = max(abs(near - places), [], 2) + max(0, floor((width - n) / 2));
    shares = tapered(abs(near - places), reach, 3) .* weights(near);
    shares = shares ./ sum(shares, 2);
    if is_linear
        centres = sum(shares .* near, 2);
        variances = sum(shares .* (near - centres) .^ 2, 2);
        tilts = pick(sqrt(variances) > 0.001 * (n - 1), (places - centres) ./ variances, 0);
        shares = shares .* (tilts .* (near - centres) + 1);
    end
    fits = sum(shares .* y(near), 2);
end

% Loess at every tenth of the width, with straight lines in between.
function fits = smoothed(y, weights, width, is_linear)
    n = numel(y);
    jump = min(ceil(width / 10), n - 1);
    width = made_odd(width);
    places = [1:jump:n - 1, n]';
    starts = max(1, min(places - mod(places - 1, jump) - (width - 1) / 2, n - width + 1));
    fits = local_fits(y, weights, width, is_linear, places, starts);
    fits(isnan(fits)) = y(places(isnan(fits)));
    left = floor((0:n - 2)' / jump) + 1;
    rises = diff(fits) ./ diff(places);
    fits = [fits(left) + rises(left) .* ((1:n - 1)' - places(left)); fits(end)];
end

% The same, and one more place at each end.
function fits = smoothed_beyond(y, weights, width)
    n = numel(y);
    inner = smoothed(y, weights, width, false);
    ends = local_fits(y, weights, made_odd(width), false, [0; n + 1], [1; max(1, n - made_odd(width) + 1)]);
    ends = pick(isnan(ends), inner([1; n]), ends);
    fits = [ends(1); inner; ends(2)];
end
