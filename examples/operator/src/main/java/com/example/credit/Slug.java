package com.example.credit;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Row;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;

/** Turns a name into the form that a URL takes: "Café Zürich" becomes "cafe-zurich". */
public final class Slug implements ScalarFunction<String> {
    @Override
    public String name() {
        return "slug";
    }

    @Override
    public String version() {
        return "1";
    }

    @Override
    public List<SqlColumn> parameters() {
        return List.of(SqlType.TEXT.column("name"));
    }

    @Override
    public SqlType<String> result() {
        return SqlType.TEXT;
    }

    @Override
    public String apply(Row arguments) {
        return Normalizer.normalize(requireNonNull(arguments.getString("name")), Normalizer.Form.NFD)
                .replaceAll("\\p{M}", "")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "-");
    }
}
