package dev.lockstep.flight.internal;

import static dev.lockstep.flight.internal.Served.failure;
import static org.apache.arrow.flight.FlightStatusCode.INVALID_ARGUMENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.format.error.ErrorCode;
import java.nio.file.Path;
import org.apache.arrow.flight.sql.util.TableRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WithoutTokensTest {
    private static final String FLOW = """
            CREATE TABLE staff.accounts (login text PRIMARY KEY, hash text);
            CREATE MATERIALIZED VIEW people AS SELECT count(*) AS n FROM staff.accounts;
            CREATE MATERIALIZED VIEW total AS SELECT sum(hash::int) FROM staff.accounts;
            """;

    @Test
    void viewsAreServedAndTablesDoNotExist(@TempDir Path folder) {
        try (Served served =
                new Served(folder, FLOW).insert("staff.accounts", "ann", "1").commit()) {
            served.serve(AccessPolicy.LOOPBACK_ONLY, FlightLimits.DEFAULT);
            assertThat(served.query("TABLE people")).containsExactly("1");
            for (String query : new String[] {
                "TABLE %s", "TABLE staff.%s", "SELECT n FROM people WHERE EXISTS (SELECT FROM %s WHERE false)"
            }) {
                assertThat(unknown(served, query.formatted("accounts")))
                        .isEqualTo(unknown(served, query.formatted("zzzzzzzz")).replace("zzzzzzzz", "accounts"));
            }
            assertThat(unknown(served, "TABLE acounts"))
                    .doesNotContain("accounts")
                    .contains("--tokens");
            assertThat(served.rows(served.sql().getTables(null, null, null, null, false)))
                    .containsExactly("null,public,people,VIEW", "null,public,total,VIEW");
            assertThat(served.rows(served.sql().getSchemas(null, null))).containsExactly("null,public");
            assertThat(served.rows(served.sql().getPrimaryKeys(TableRef.of(null, "staff", "accounts"))))
                    .isEmpty();

            served.insert("staff.accounts", "bob", "secret").commit();
            assertThat(failure(
                            ErrorCode.VALUE_INVALID,
                            INVALID_ARGUMENT,
                            () -> Served.rest(served.subscribe("{'view':'total'}"))))
                    .contains("view: total")
                    .doesNotContain("secret", "bob", "accounts", "hash");
            assertThat(failure(
                            ErrorCode.DIVISION_BY_ZERO,
                            INVALID_ARGUMENT,
                            () -> served.query("SELECT 1 / (n - 2) FROM people")))
                    .contains("table: people");
        }
    }

    private static String unknown(Served served, String query) {
        return failure(ErrorCode.SQL_UNKNOWN_NAME, INVALID_ARGUMENT, () -> served.query(query));
    }
}
