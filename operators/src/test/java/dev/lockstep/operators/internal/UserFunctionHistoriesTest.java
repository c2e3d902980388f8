package dev.lockstep.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.Scripts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every revision of a query that calls Java functions is PostgreSQL's answer with their twins, or fails where that does. */
class UserFunctionHistoriesTest {
    private static final int HISTORIES = Integer.getInteger("lockstep.sql.histories", 6);

    /** The call of an operator, up to a bar that the cases put before its last parenthesis. */
    private static final Pattern OPERATOR_CALL = Pattern.compile("(gaps|shares)\\(TABLE ([^|]*)\\|\\)");

    private static final List<History> histories = new ArrayList<>();
    private static Oracle postgres;

    @BeforeAll
    static void makeHistories() throws SQLException {
        postgres = new Oracle();
        postgres.execute(SampleFunctions.TWINS);
        for (int seed = 0; seed < HISTORIES; seed++) {
            histories.add(new History(postgres, 100 + seed));
        }
    }

    @AfterAll
    static void disconnect() {
        postgres.close();
    }

    @TestFactory
    Stream<DynamicTest> listedQueries() {
        return Scripts.lines("user-functions.txt")
                .map(line -> dynamicTest(line, () -> {
                    String twin = OPERATOR_CALL
                            .matcher(line)
                            .replaceAll(call -> (call.group(1).equals("gaps")
                                            ? SampleFunctions.Gaps.TWIN
                                            : SampleFunctions.Shares.TWIN)
                                    .formatted(call.group(2)));
                    Query planned = Scripts.view(line.replace("|)", ")")).plan(Scripts.CATALOG, SampleFunctions.ALL);
                    assertThat(Oracle.columnsOf(planned)).isEqualTo(postgres.columnsOf(twin));
                    int revisionsWithRows = 0;
                    for (History history : histories) {
                        History.Results expected = history.expected(twin, planned.schema());
                        assertThat(history.actual(planned, line.hashCode())).isEqualTo(expected);
                        revisionsWithRows += (int) expected.revisions().stream()
                                .filter(rows -> !rows.isEmpty())
                                .count();
                    }
                    assertThat(revisionsWithRows)
                            .as("the revisions that have rows to compare")
                            .isPositive();
                }));
    }
}
