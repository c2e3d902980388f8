package dev.lockstep.debezium.json.internal.capture;

import dev.lockstep.debezium.json.internal.event.ConnectorSettings.Decimals;
import dev.lockstep.debezium.json.internal.event.DebeziumEvent;
import dev.lockstep.debezium.json.internal.value.DecodingContext;
import dev.lockstep.debezium.json.internal.value.DecodingContext.Observation;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.mysql.ddl.internal.ColumnsInEvents;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.MySqlStatement.Effect;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Compares the declared scales with those of the CREATE TABLE records that come before a snapshot of MySQL's. Without
 * an embedded schema a decimal in base64 is read at the declared scale, so a wrong one moves its decimal point.
 */
public final class DefinedScales {
    private record Definition(MySqlStatement statement, String text) {}

    private final List<Definition> definitions = new ArrayList<>();

    /** Keeps the record if it is a CREATE TABLE of a snapshot. */
    void note(DebeziumEvent event) {
        MySqlStatement statement = event.statement();
        if (statement != null
                && statement.effect() == Effect.CREATION
                && event.origin().isSnapshot()) {
            definitions.add(new Definition(statement, event.ddl()));
        }
    }

    /** The columns whose decimals were read at the wrong scale. Each definition is compared only once. */
    List<UnloggedChange> takeMisread(TableRouter tables, DecodingContext decoding) {
        List<UnloggedChange> misread = new ArrayList<>();
        if (decoding.has(Observation.DECIMALS_IN_BASE64) || decoding.settings().decimals() == Decimals.PRECISE) {
            for (Definition definition : definitions) {
                for (TableDecoder table : tables.touchedBy(definition.statement())) {
                    elementsOf(definition.text()).forEach(element -> compare(element, table, misread));
                }
            }
        }
        definitions.clear();
        return misread;
    }

    /** Refuses the open snapshot if a view reads the column. Otherwise the column is given up. */
    static void refuseOrAlter(UnloggedChange misread, BatchingWriter out) {
        if (isRead(misread, out)) {
            throw misread.cause();
        }
        misread.reportColumnsTo(out.reporter());
    }

    public static boolean isRead(UnloggedChange misread, BatchingWriter out) {
        return misread.isOfRows()
                || misread.columns().stream()
                        .anyMatch(column -> out.store().isRead(misread.table().source(), column));
    }

    private static List<TokenCursor> elementsOf(String createTable) {
        TokenCursor words = TokenCursor.of(createTable);
        while (!words.atEnd() && !words.at("(")) {
            words.next();
        }
        return words.atEnd() ? List.of() : words.group();
    }

    private static void compare(TokenCursor element, TableDecoder table, List<UnloggedChange> misread) {
        if (MySqlTable.atConstraint(element) || !element.has("decimal")) {
            return;
        }
        Column defined = ColumnsInEvents.read(element);
        List<Column> columns = table.schema().columns();
        for (int index = 0; index < columns.size(); index++) {
            Column declared = columns.get(index);
            if (declared.name().equalsIgnoreCase(defined.name())
                    && differInScale(declared.type(), defined.type())
                    && table.mapping().comesWithoutSchema(index)) {
                misread.add(UnloggedChange.of(table, Set.of(declared.name()), error(declared, defined)));
            }
        }
    }

    private static boolean differInScale(Type declared, Type defined) {
        return declared.kind() == Kind.NUMERIC
                && defined.kind() == Kind.NUMERIC
                && declared.precision() != Type.UNLIMITED
                && declared.scale() != defined.scale();
    }

    private static LockstepException error(Column declared, Column defined) {
        return ErrorCode.VALUE_INVALID
                .error("the source's CREATE TABLE has " + defined.type() + " where the flow has " + declared.type()
                        + ", and a decimal in base64 does not carry its scale; declare the source's, or capture with"
                        + " schemas.enable=true or decimal.handling.mode=string")
                .with(Fact.COLUMN, declared.name());
    }
}
