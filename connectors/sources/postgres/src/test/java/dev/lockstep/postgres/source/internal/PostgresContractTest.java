package dev.lockstep.postgres.source.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.kit.source.RowEdit;
import dev.lockstep.kit.source.SourceFixture;
import dev.lockstep.kit.source.SourceKit;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class PostgresContractTest {
    @TestFactory
    Stream<DynamicTest> keepsTheContractOfASource() {
        return SourceKit.checks(Fixture::new);
    }

    private static final class Fixture implements SourceFixture {
        private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        /** By transaction, where the log ended just after its commit. */
        private final NavigableMap<Integer, Long> ends = new ConcurrentSkipListMap<>();

        Fixture() {
            SourceKit.TABLES.forEach(table -> database.execute(SourceKit.createTable(table)));
        }

        @Override
        public SourceConnector connector() {
            return SourceConnector.of(database.url());
        }

        /** These rows come by the snapshot. A new slot starts after them without any acknowledgement. */
        @Override
        public void load(List<RowEdit> inserts) {
            database.execute(inserts.stream().map(RowEdit::sql).collect(joining(";", "BEGIN;", ";COMMIT")));
        }

        @Override
        public void commit(int number, List<RowEdit> edits) {
            load(edits);
            ends.put(
                    number,
                    WalPosition.parseLsn(database.column("SELECT pg_current_wal_insert_lsn()")
                            .get(0)));
        }

        @Override
        public OptionalInt acknowledged() {
            long confirmed = WalPosition.parseLsn(database.column(
                            "SELECT coalesce(max(confirmed_flush_lsn), '0/0') FROM pg_replication_slots WHERE database = current_database() AND NOT temporary")
                    .get(0));
            return ends.entrySet().stream()
                    .filter(end -> end.getValue() <= confirmed)
                    .mapToInt(Map.Entry::getKey)
                    .max();
        }
    }
}
