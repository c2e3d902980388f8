package dev.lockstep.core.function;

import dev.lockstep.format.Row;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import java.util.List;
import java.util.function.Function;

/** A function of one value, whose parts a test chooses. */
record TestScalar<R>(String name, SqlType<?> parameter, SqlType<R> result, Function<Object, R> body)
        implements ScalarFunction<R> {
    @Override
    public String version() {
        return "1";
    }

    @Override
    public List<SqlColumn> parameters() {
        return List.of(parameter.column("value"));
    }

    @Override
    public R apply(Row arguments) {
        return body.apply(arguments.get("value"));
    }
}
