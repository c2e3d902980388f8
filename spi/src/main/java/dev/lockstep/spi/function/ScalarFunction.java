package dev.lockstep.spi.function;

import dev.lockstep.format.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function from some values to one value, as in {@code SELECT slug(title) FROM posts}.
 *
 * <pre>{@code
 * public final class Slug implements ScalarFunction<String> {
 *     public String name() { return "slug"; }
 *     public String version() { return "1"; }
 *     public List<SqlColumn> parameters() { return List.of(SqlType.TEXT.column("title")); }
 *     public SqlType<String> result() { return SqlType.TEXT; }
 *
 *     public String apply(Row arguments) {
 *         return arguments.getString("title").toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
 *     }
 * }
 * }</pre>
 *
 * <p>The rules of {@link UserFunction} apply.
 *
 * @param <R> the Java class of the result
 */
public non-sealed interface ScalarFunction<R> extends UserFunction {
    /** The arguments in their order. A call converts them as PostgreSQL does implicitly, such as integer to numeric. */
    List<SqlColumn> parameters();

    /** The type of the result. */
    SqlType<R> result();

    /** Whether the function is called when an argument is null. By default it is not, and the result is then null. */
    default boolean takesNulls() {
        return false;
    }

    /**
     * Computes the result, which may be null.
     *
     * @param arguments has a column for each of the {@link #parameters}
     */
    @Nullable
    R apply(Row arguments);
}
