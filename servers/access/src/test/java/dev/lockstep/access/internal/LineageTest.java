package dev.lockstep.access.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.store.StoreFolder;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineageTest {
    private static StoreCatalog catalog;

    @BeforeAll
    static void activate(@TempDir Path store) {
        try (FlowEngine engine = FlowEngine.at(store).open()) {
            engine.activate("""
                    CREATE TABLE orders (id int PRIMARY KEY);
                    CREATE TABLE salaries (id int PRIMARY KEY);
                    CREATE MATERIALIZED VIEW constant AS SELECT 1 AS one;
                    CREATE MATERIALIZED VIEW book AS SELECT id FROM orders;
                    CREATE MATERIALIZED VIEW pay AS SELECT id FROM salaries;
                    CREATE MATERIALIZED VIEW grandchild AS SELECT id FROM book JOIN pay USING (id);
                    CREATE MATERIALIZED VIEW no_rows AS SELECT id FROM orders UNION ALL SELECT id FROM salaries WHERE false;
                    CREATE MATERIALIZED VIEW unused_table AS WITH idle AS (SELECT id FROM salaries) SELECT id FROM orders;
                    CREATE MATERIALIZED VIEW unused_view AS WITH idle AS (SELECT id FROM pay) SELECT id FROM orders;
                    CREATE MATERIALIZED VIEW gone AS SELECT id FROM salaries""");
            engine.retire("gone");
        }
        catalog = new StoreFolder(store).catalog().current();
    }

    @ParameterizedTest
    @CsvSource({
        "book pay, constant",
        "orders, constant book",
        "salaries, constant pay",
        "orders salaries, constant book pay grandchild no_rows unused_table unused_view",
        "*, constant book pay grandchild no_rows unused_table unused_view gone"
    })
    void aViewNeedsEveryTableThatItNames(String rights, String views) {
        Principal principal = new Principal(
                "ann", Stream.of(rights.split(" ", -1)).map(Right::parse).toList());

        assertThat(principal.viewsIn(catalog)).map(StoredView::name).containsExactly(views.split(" ", -1));
    }
}
