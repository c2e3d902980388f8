package dev.lockstep.mysql.source.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecutedGtidsTest {
    private static ExecutedGtids parse(String text) {
        return ExecutedGtids.parse(text.replace("A", "aaaaaaaa-0000-0000-0000-000000000001")
                .replace("B", "bbbbbbbb-0000-0000-0000-000000000002"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    A:1-9,B:1-2     | A:3:5-9        | true
    A:1-4:6-9       | A:1-9          | false
    A:1-9           | A:1-9:ops:1    | false
    A:1-9           | B:1            | false
    0-1-5,0-2-9     | 0-2-7          | true
    [0-2-9]         | 0-1-5,0-2-9    | true
    0-1-5,0-2-9     | 0-1-6          | false
    0-1-5           | 0-1-5,7-1-1    | false
    """)
    void aServerIncludesASetIfItHasAllItsTransactions(String server, String read, boolean expected) {
        assertThat(parse(server).includes(parse(read))).isEqualTo(expected);
    }

    @Test
    void aTransactionThatCommitsLateClosesItsGap() {
        assertThat(parse("A:1-4:6-9").union(parse("A:5"))).isEqualTo(parse("A:1-9"));
    }

    @Test
    void aWriteToAReplicaShowsBehindLaterTransactionsOfItsDomain() {
        assertThat(parse("0-1-9").includes(parse("0-1-9,0-2-4"))).isTrue();
        assertThat(parse("0-1-9").includesWritesOf("2", parse("0-1-9,0-2-4"))).isFalse();
    }
}
