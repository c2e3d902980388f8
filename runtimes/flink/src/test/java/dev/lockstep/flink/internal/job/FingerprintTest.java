package dev.lockstep.flink.internal.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fingerprint alone decides whether a flow may go on with a savepoint. */
class FingerprintTest {
    private static final String FLOW = """
            CREATE TYPE mood AS ENUM ('sad', 'glad');
            CREATE TYPE size AS ENUM ('small', 'large');
            CREATE TABLE people (id int PRIMARY KEY, mood mood, sizes size[], pay numeric(10,2));
            CREATE MATERIALIZED VIEW everyone AS SELECT * FROM people WHERE id > 0;
            CREATE MATERIALIZED VIEW twice AS
              WITH g AS (SELECT mood, count(*) AS n FROM people GROUP BY mood) SELECT * FROM g UNION ALL SELECT * FROM g;
            """;

    private static String fingerprintOf(String flow) {
        return StagedFlow.of(flow, "flow.sql").fingerprint();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'sad', 'glad'    | 'sad', 'calm', 'glad'
            'small', 'large' | 'large', 'small'
            numeric(10,2)    | numeric(10,3)
            id > 0           | id > 1
            FROM g;          | FROM g UNION ALL SELECT * FROM g;
            """)
    void aFlowWithOtherRowsHasAnother(String before, String after) {
        assertThat(fingerprintOf(FLOW.replace(before, after))).isNotEqualTo(fingerprintOf(FLOW));
    }

    @Test
    void commentsAndLayoutDoNotCount() {
        assertThat(fingerprintOf("-- The shop.\n" + FLOW.replace(" FROM", "\n  from")))
                .isEqualTo(fingerprintOf(FLOW));
    }

    /** Another value would make every user's savepoint useless. */
    @Test
    void itIsTheOneThatSavepointsHold() {
        assertThat(fingerprintOf(FLOW)).isEqualTo("ead1a8b85a3c93189a0a4857cc4e19fd");
    }
}
