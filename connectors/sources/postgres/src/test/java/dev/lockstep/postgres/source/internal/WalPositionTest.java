package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.postgres.source.internal.server.WalPosition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.replication.LogSequenceNumber;

class WalPositionTest {
    @ParameterizedTest
    @ValueSource(longs = {0, 0xF, 0x10, 0x1A2B3C8, 0xFFFFFFFFL, 1L << 32, 0x80000000_0000ABCDL, -1})
    void anLsnIsWrittenAsTheDriverWritesIt(long lsn) {
        WalPosition position = new WalPosition("-7:16384", 2, 1798166204974282L, lsn);

        assertThat(position.text())
                .isEqualTo("postgres:-7:16384:2:1798166204974282:"
                        + LogSequenceNumber.valueOf(lsn).asString());
        assertThat(WalPosition.parse(position.text())).isEqualTo(position);
    }
}
