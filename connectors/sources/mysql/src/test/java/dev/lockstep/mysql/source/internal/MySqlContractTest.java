package dev.lockstep.mysql.source.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.kit.source.RowEdit;
import dev.lockstep.kit.source.SourceFixture;
import dev.lockstep.kit.source.SourceKit;
import dev.lockstep.spi.source.SourceConnector;
import dev.lockstep.testing.ScratchMySql;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class MySqlContractTest {
    @TestFactory
    Stream<DynamicTest> keepsTheContractOfASource() {
        return SourceKit.checks(() -> {
            ScratchMySql.Database database = ScratchMySql.shared().createDatabase();
            SourceKit.TABLES.forEach(table -> database.execute(SourceKit.createTable(table)));
            return new Fixture(database);
        });
    }

    private record Fixture(ScratchMySql.Database database) implements SourceFixture {
        @Override
        public SourceConnector connector() {
            return SourceConnector.of(database.url());
        }

        @Override
        public void commit(int number, List<RowEdit> edits) {
            database.execute(edits.stream().map(RowEdit::sql).collect(joining(";", "BEGIN;", ";COMMIT")));
        }
    }
}
