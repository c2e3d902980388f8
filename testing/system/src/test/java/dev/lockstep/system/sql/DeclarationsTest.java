package dev.lockstep.system.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.operators.internal.Oracle;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.sql.internal.Scripts;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class DeclarationsTest {
    private static final String COLUMNS = """
            SELECT relname, attname, format_type(atttypid, atttypmod), (NOT attnotnull)::text,
                   coalesce((SELECT array_position(conkey, attnum) FROM pg_constraint
                             WHERE conrelid = attrelid AND contype = 'p' AND NOT condeferrable), 0),
                   typtype = 'e' OR typname = ANY ('{bool,int2,int4,int8,numeric,float4,float8,text,varchar,date,timestamp,timestamptz}')
                       OR typname = ANY ('{uuid,bytea,bpchar,time,interval,json,jsonb}'),
                   (SELECT string_agg(enumlabel, ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid)
            FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            JOIN pg_type t ON t.oid = coalesce((SELECT oid FROM pg_type WHERE typarray = atttypid), atttypid)
            WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
            ORDER BY c.oid, attnum""";

    @TestFactory
    Stream<DynamicTest> tablesAreThoseThatPostgresMakes() throws SQLException {
        Oracle postgres = new Oracle();
        return Scripts.paragraphs("declarations.txt")
                .map(script -> dynamicTest(script, () -> {
                    postgres.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public; " + script);
                    assertThat(Flow.parse(script, "flow.sql").tables().stream().flatMap(DeclarationsTest::describe))
                            .containsExactlyElementsOf(postgres.rows(COLUMNS).stream()
                                    .map(DeclarationsTest::describe)
                                    .toList());
                }))
                .onClose(postgres::close);
    }

    private static String describe(List<String> row) {
        String type = row.get(5).equals("t") ? Oracle.shortName(row.get(2)) : "other";
        return String.join(
                " ",
                row.get(0),
                row.get(1),
                type,
                row.get(3),
                row.get(4),
                "[" + Objects.toString(row.get(6), "") + "]");
    }

    private static Stream<String> describe(Relation table) {
        List<Column> columns = table.schema().columns();
        List<Integer> key = table.schema().key().orElse(List.of());
        return columns.stream()
                .map(column -> "%s %s %s %s %d %s"
                        .formatted(
                                table.name().name(),
                                column.name(),
                                column.type().kind() == Kind.OTHER ? "other" : column.type(),
                                column.nullable(),
                                key.indexOf(columns.indexOf(column)) + 1,
                                column.type().scalar().labels()));
    }
}
