package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OriginTest {
    private static final SourceTable TABLE =
            SourceTable.of(0, new Relation(RelationName.of("t"), new Schema(List.of(), Optional.empty())));

    @Test
    void theFirstFormatStaysReadable() {
        String text = "postgres1 4294967295 16402 16390 1:0:23:-1:740:0 3:-1:16400:-1:0:16405";
        Origin origin = Origin.of(TABLE.from(text));

        assertThat(origin)
                .isEqualTo(new Origin(
                        4294967295L,
                        16402,
                        16390,
                        List.of(new Origin.Mark(1, 0, 23, -1, 740, 0), new Origin.Mark(3, -1, 16400, -1, 0, 16405)),
                        Map.of(),
                        Optional.empty(),
                        Origin.UNKNOWN,
                        Map.of()));
        String longer = "postgres2 1 2 3 -6:0:26:-1:0:0 | 16390:741 16395:0 | shop";
        assertThat(Origin.of(TABLE.from(longer)).partitions()).isEqualTo(Map.of(16390L, 741L, 16395L, 0L));
        assertThat(Origin.of(TABLE.from(longer)).publication()).contains("shop");
        assertThat(Origin.of(TABLE.from(origin.text()))).isEqualTo(origin);
        String newest = "postgres3 1 2 3 -6:0:26:-1:0:0 | 16390:741 | shop | 738 16390:16401:0";
        assertThat(Origin.of(TABLE.from(newest)).files()).isEqualTo(Map.of(16390L, new DataFile.Place(16401, 0)));
        assertThat(Origin.of(TABLE.from(newest)).text()).isEqualTo(newest);
    }

    @Test
    void anyOtherIsRefused() {
        Rig.refusal(ErrorCode.STORE_FORMAT_NEWER, () -> Origin.of(TABLE.from("postgres4 1 2 3")));
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> Origin.of(TABLE));
    }
}
