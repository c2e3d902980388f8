package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.value.DecimalDecoder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.ColumnsInEvents;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.MySqlStatement.Effect;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out what the DDL in a schema change record of MySQL's has done to the captured tables. */
public final class StatementEffects {
    private StatementEffects() {}

    public static boolean mayAddRows(MySqlStatement statement) {
        return statement.effect() == Effect.RENAMING || statement.effect() == Effect.HIDDEN_CHANGE;
    }

    static List<UnloggedChange> changesBy(MySqlStatement statement, TableRouter tables) {
        List<UnloggedChange> changes = new ArrayList<>();
        for (TableDecoder table : tables.touchedBy(statement)) {
            if (statement.effect() == Effect.ALTERATION || statement.effect() == Effect.CREATION) {
                addAlterations(statement, table, changes);
            } else {
                changes.add(new UnloggedChange(
                        table,
                        Set.of(),
                        statement.effect().empties(),
                        table.withTableName(withNoEvent(statement.cause()))));
            }
        }
        return changes;
    }

    private static void addAlterations(MySqlStatement statement, TableDecoder table, List<UnloggedChange> changes) {
        List<String> key = table.keyColumnsAmong(Set.copyOf(table.schema().names()));
        for (Cascade cascade : statement.addedCascades()) {
            boolean isOfRows = cascade.displacesRows(key);
            Set<String> columns = isOfRows ? Set.of() : declared(table, cascade.updated());
            if ((isOfRows || !columns.isEmpty()) && !isDeclared(table, columns)) {
                changes.add(UnloggedChange.of(table, columns, DeclaredCascades.error()));
            }
        }
        for (TokenCursor action : statement.actions().items()) {
            rewrittenBy(action, table)
                    .ifPresent(column -> changes.add(UnloggedChange.of(
                            table,
                            Set.of(column),
                            withNoEvent("ALTER TABLE has dropped, renamed or converted " + column))));
        }
    }

    /** Whether the flow declares this cascade, in which case {@link DeclaredCascades} handles it. */
    private static boolean isDeclared(TableDecoder table, Set<String> columns) {
        return table.caveats().stream()
                .filter(caveat ->
                        caveat.hazard() == Caveat.Hazard.CASCADE || caveat.hazard() == Caveat.Hazard.FOREIGN_KEY)
                .anyMatch(caveat -> caveat.columns().equals(columns)
                        || (caveat.columns().isEmpty() && table.schema().key().isEmpty()));
    }

    private static Set<String> declared(TableDecoder table, List<String> names) {
        return table.schema().names().stream()
                .filter(column -> names.stream().anyMatch(column::equalsIgnoreCase))
                .collect(Collectors.toSet());
    }

    /** The declared column whose values one action of an ALTER TABLE takes away or may convert. */
    private static Optional<String> rewrittenBy(TokenCursor action, TableDecoder table) {
        boolean modifies = action.take("modify column", "modify");
        boolean changes = !modifies && action.take("change column", "change");
        if (!modifies
                && !changes
                && !action.take("drop column", "rename column")
                && !(action.take("drop") && !MySqlTable.atConstraint(action) && !action.at("system versioning"))) {
            return Optional.empty();
        }
        action.take("if exists");
        if (!action.atName()) {
            return Optional.empty();
        }
        String name = (modifies ? action.copy() : action).name();
        return table.schema().columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .filter(column -> !((modifies || changes) && keepsValues(column, action)))
                .map(Column::name)
                .findFirst();
    }

    /**
     * Whether a new definition leaves a column's values as they were. In its default, strict mode a server refuses to cut text
     * or integers short, but it rounds fractions.
     */
    private static boolean keepsValues(Column declared, TokenCursor definition) {
        Column defined;
        try {
            defined = ColumnsInEvents.read(definition);
        } catch (LockstepException isUnreadable) {
            return false;
        }
        Type was = declared.type();
        Type is = defined.type();
        boolean isSameKind = was.kind() == is.kind()
                && switch (was.kind()) {
                    case NUMERIC -> was.precision() == Type.UNLIMITED || was.scale() == is.scale();
                    case TIME, TIMESTAMP, TIMESTAMPTZ ->
                        was.precision() == Type.UNLIMITED || was.precision() == is.precision();
                    default -> true;
                };
        return defined.name().equalsIgnoreCase(declared.name())
                && (isSameKind
                        || (isWhole(was) && isWhole(is))
                        || (was.kind().isString() && is.kind().isString()));
    }

    private static boolean isWhole(Type type) {
        return switch (type.kind()) {
            case BOOLEAN, SMALLINT, INTEGER, BIGINT -> true;
            default -> type.equals(DecimalDecoder.UNSIGNED_LONG);
        };
    }

    private static LockstepException withNoEvent(String cause) {
        return ErrorCode.SCHEMA_CHANGED.error(cause + ", and no event carries the rows that this changed");
    }
}
