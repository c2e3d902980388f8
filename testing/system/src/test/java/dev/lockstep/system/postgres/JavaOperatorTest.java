package dev.lockstep.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.cli.Cli;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.query.QueryResult;
import dev.lockstep.format.Row;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.function.FlowTransaction;
import dev.lockstep.spi.function.LookupTable;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import dev.lockstep.spi.function.StatefulOperator;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's operator that looks up a table of a live PostgreSQL, which the view's SQL does not name. */
class JavaOperatorTest {
    private static final String TWIN =
            "SELECT o.id || ':' || coalesce(p.cents, -1) FROM orders o LEFT JOIN prices p USING (shop, item) ORDER BY o.id";

    private final ScratchDatabase database = ScratchPostgres.shared().createDatabase();

    @TempDir
    Path store;

    private static final class Priced implements StatefulOperator {
        private static final LookupTable PRICES = LookupTable.of("prices", "cents");

        @Override
        public String name() {
            return "priced";
        }

        @Override
        public String version() {
            return "1";
        }

        @Override
        public List<SqlColumn> input() {
            return Stream.of("id", "shop", "item").map(SqlType.INTEGER::column).toList();
        }

        @Override
        public List<String> partitionBy() {
            return List.of("id");
        }

        @Override
        public List<LookupTable> lookups() {
            return List.of(PRICES);
        }

        @Override
        public List<SqlColumn> output() {
            return List.of(SqlType.INTEGER.column("id"), SqlType.INTEGER.column("cents"));
        }

        @Override
        public void apply(Row order, long weight, FlowTransaction transaction) {
            transaction.emit(
                    weight,
                    order.get("id"),
                    transaction
                            .sourceRow(PRICES, order.get("shop"), order.get("item"))
                            .map(price -> price.getInt("cents"))
                            .orElse(-1));
        }
    }

    @BeforeEach
    void createTables() {
        database.execute("""
                CREATE TABLE prices (supplier text, item int, shop int, cents int, PRIMARY KEY (shop, item));
                CREATE TABLE orders (id int PRIMARY KEY, shop int, item int);
                INSERT INTO prices VALUES ('secret', 2, 1, 100), ('secret', 1, 2, 200);
                INSERT INTO orders VALUES (1, 1, 2), (2, 2, 1), (3, 3, 3)""");
    }

    private FlowEngine open() {
        FlowEngine engine = FlowEngine.at(store)
                .functions(new Priced())
                .notices(notice -> {})
                .open();
        engine.attach(database.url());
        engine.activate("CREATE MATERIALIZED VIEW v AS SELECT * FROM priced(TABLE orders)");
        return engine;
    }

    private void awaitPostgresAnswer(FlowEngine engine) {
        Cli.patiently().ignoreExceptions().untilAsserted(() -> {
            List<String> rows = new ArrayList<>();
            try (QueryResult result = engine.query("SELECT id || ':' || cents AS line FROM v ORDER BY id")) {
                result.forEach(row -> rows.add(row.getString("line")));
            }
            assertThat(rows).isEqualTo(database.column(TWIN));
        });
    }

    @Test
    void theStoreKeepsJustTheColumnsThatItReadsAndTheViewFailsWhenOneGoes() {
        try (FlowEngine engine = open()) {
            awaitPostgresAnswer(engine);
            database.execute(
                    "UPDATE prices SET cents = 101 WHERE shop = 1; UPDATE prices SET shop = 3, item = 3 WHERE shop = 2");
            awaitPostgresAnswer(engine);
            assertThat(catchThrowableOfType(
                                    LockstepException.class,
                                    () -> engine.query("SELECT supplier FROM prices")
                                            .close())
                            .code())
                    .isEqualTo(ErrorCode.TABLE_NOT_CAPTURED);

            database.execute("ALTER TABLE prices DROP supplier; INSERT INTO prices VALUES (1, 2, 300)");
            awaitPostgresAnswer(engine);
            assertThat(engine.verify()).isEmpty();

            database.execute("ALTER TABLE prices DROP cents; INSERT INTO prices VALUES (9, 9)");
            awaitFailure(engine, "the column cents");
        }
    }

    /** The operator gives the key's values in the old order, so it would find other rows. */
    @Test
    void theViewFailsWhenTheTableIsCopiedAgainWithItsKeyInAnotherOrder() {
        try (FlowEngine engine = open()) {
            awaitPostgresAnswer(engine);
            database.execute("ALTER TABLE prices DROP CONSTRAINT prices_pkey, ADD PRIMARY KEY (item, shop)");
            engine.activate("CREATE MATERIALIZED VIEW suppliers AS SELECT supplier FROM prices");

            awaitFailure(engine, "(item, shop)");
        }
    }

    private static void awaitFailure(FlowEngine engine, String difference) {
        Cli.patiently()
                .untilAsserted(() -> assertThat(engine.failures())
                        .singleElement()
                        .satisfies(error -> {
                            assertThat(error.code()).isEqualTo(ErrorCode.SCHEMA_CHANGED);
                            assertThat(error.facts()).containsEntry(Fact.VIEW, "v");
                            assertThat(error).hasMessageContaining(difference);
                        }));
    }
}
