package dev.lockstep.postgres.sink.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdentifiersTest {
    @Test
    void postgresqlKeepsEveryColumnsNameWholeAndApart() {
        String start = "é".repeat(40);
        List<String> names = Stream.of("plain", "a \"b\"", "xmin", "ctid", start + "1", start + "2", "😀".repeat(20))
                .map(Identifiers::column)
                .toList();
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();

        database.execute(names.stream()
                .map(name -> PostgresClient.quote(name) + " int")
                .collect(Collectors.joining(", ", "CREATE TABLE t (", ")")));

        assertThat(
                        database.column(
                                "SELECT attname FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum"))
                .isEqualTo(names)
                .startsWith("plain", "a \"b\"");
    }

    @Test
    void noViewTakesTheNameOfOneOfTheSinksOwnTables() {
        assertThat(Identifiers.table(PositionTable.TABLE)).isNotEqualTo(PositionTable.TABLE);
    }
}
