package dev.lockstep.plan.internal.function;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.RetractingAggregate;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import dev.lockstep.spi.function.StatefulOperator;
import dev.lockstep.spi.function.UserFunction;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * All that planning needs to know of a user's function.
 *
 * @param parameters an operator's input columns
 * @param results an operator's output columns, or else one column under the function's name
 * @param partition the indexes of the parameters by which an operator's rows are partitioned
 */
public record FunctionDeclaration(
        Role role,
        String name,
        String version,
        List<Column> parameters,
        List<Column> results,
        boolean takesNulls,
        List<Integer> partition,
        List<LookupTable> lookups) {

    /** Stores keep these names. */
    public enum Role {
        SCALAR,
        AGGREGATE,
        OPERATOR
    }

    private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9_]{0,62}");

    /** Asks a function what it declares, and refuses a declaration that makes no sense. */
    static FunctionDeclaration of(UserFunction function) {
        try {
            return askedOf(function).checked();
        } catch (RuntimeException | LinkageError e) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "the Java function " + function.getClass().getName() + " cannot be registered: "
                            + LockstepException.plainMessageOf(e),
                    e);
        }
    }

    private static FunctionDeclaration askedOf(UserFunction function) {
        if (function instanceof ScalarFunction<?> scalar) {
            return ofValue(Role.SCALAR, scalar, scalar.parameters(), scalar.result(), scalar.takesNulls());
        } else if (function instanceof RetractingAggregate<?> aggregate) {
            return ofValue(Role.AGGREGATE, aggregate, aggregate.parameters(), aggregate.result(), false);
        }
        StatefulOperator operator = (StatefulOperator) function;
        List<Column> input = UserValues.columns(operator.input());
        List<String> names = input.stream().map(Column::name).toList();
        return new FunctionDeclaration(
                Role.OPERATOR,
                operator.name(),
                operator.version(),
                input,
                UserValues.columns(operator.output()),
                true,
                operator.partitionBy().stream().map(names::indexOf).toList(),
                List.copyOf(operator.lookups()));
    }

    private static FunctionDeclaration ofValue(
            Role role, UserFunction function, List<SqlColumn> parameters, SqlType<?> result, boolean takesNulls) {
        return new FunctionDeclaration(
                role,
                function.name(),
                function.version(),
                UserValues.columns(parameters),
                UserValues.columns(List.of(result.column(function.name()))),
                takesNulls,
                List.of(),
                List.of());
    }

    private FunctionDeclaration checked() {
        require(
                NAME.matcher(name).matches(),
                "its name must be a lower-case letter, then up to 62 lower-case letters, digits and underscores");
        require(!version.isBlank(), "its version is empty");
        require(role == Role.SCALAR || !parameters.isEmpty(), "it takes no column");
        require(!results.isEmpty(), "it gives no column");
        require(!partition.contains(-1), "it is partitioned by a column that is not among its input");
        require(lookups.stream().map(LookupTable::name).distinct().count() == lookups.size(), "it lists a table twice");
        return this;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }

    public List<Type> parameterTypes() {
        return parameters.stream().map(Column::type).toList();
    }

    /** That of a scalar function or an aggregate. */
    public Type resultType() {
        return results.get(0).type();
    }

    /** Whether the two differ at most in their versions, so that a view has the same columns and tables with either. */
    public boolean hasShapeOf(FunctionDeclaration other) {
        return other.equals(new FunctionDeclaration(
                role, name, other.version, parameters, results, takesNulls, partition, lookups));
    }

    /** For people, as in {@code slug (version 2)}. */
    public String label() {
        return name + " (version " + version + ")";
    }

    public void write(ByteSink out) {
        out.putString(role.name()).putString(name).putString(version);
        SchemaCodec.write(new Schema(parameters, Optional.empty()), out);
        SchemaCodec.write(new Schema(results, Optional.empty()), out);
        out.putByte(takesNulls ? 1 : 0).putList(partition, index -> out.putUnsigned(index));
        out.putList(lookups, table -> out.putString(table.name()).putList(table.columns(), out::putString));
    }

    public static FunctionDeclaration read(ByteSource in) {
        return new FunctionDeclaration(
                Role.valueOf(in.getString()),
                in.getString(),
                in.getString(),
                SchemaCodec.readSchema(in).columns(),
                SchemaCodec.readSchema(in).columns(),
                in.getByte() == 1,
                in.getList(in::getCount),
                in.getList(() -> new LookupTable(in.getString(), in.getList(in::getString))));
    }
}
