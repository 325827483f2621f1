% The session's side of the exchange. Rows travel in two files: every column as doubles, one after another, and the
% texts that some of those numbers count from 0, each ending in a NUL.

function items = exl_read(file, precision)
    handle = fopen(file, 'r');
    items = fread(handle, Inf, precision);
    fclose(handle);
end

function exl_write(file, items, precision)
    handle = fopen(file, 'w');
    count = fwrite(handle, items, precision);
    if fclose(handle) ~= 0 || count ~= numel(items)
        error('cannot write %s', file);
    end
end

function exl_take(variable, columns, is_text)
    numbers = reshape(exl_read('numbers.bin', 'double'), [], numel(columns));
    texts = ostrsplit(exl_read('texts.bin', 'uint8=>char')', char(0))';
    texts(cellfun('isempty', texts)) = {''};
    for k = 1:numel(columns)
        cube.(columns{k}) = numbers(:, k);
        if is_text{k}
            cube.(columns{k}) = reshape(texts(numbers(:, k) + 1), [], 1);
        end
    end
    assignin('base', variable, cube);
end

function exl_give(variable, columns)
    numbers = columns_of(evalin('base', variable), columns);
    texts = cell(0, 1);
    for k = find(cellfun(@iscell, numbers))
        [distinct, ~, places] = unique(numbers{k});
        numbers{k} = numel(texts) + places(:) - 1;
        texts = [texts; distinct(:)];
    end
    pieces = [texts, repmat({char(0)}, size(texts))]';
    exl_write('numbers.bin', vertcat(numbers{:}), 'double');
    exl_write('texts.bin', uint8([pieces{:}]), 'uint8');
end

function exl_forget(variables)
    for k = 1:numel(variables)
        assignin('base', variables{k}, []);
    end
end

function exl_serve()
    try
        evalin('base', fileread('request.txt'));
    catch fault
        printf('exl: fault %s\n', fault.message);
    end
    printf('exl: done\n');
    fflush(stdout);
end
