package dev.lockstep.postgres.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.postgres.source.internal.catalog.DataFile;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TableOriginTest {
    private static final TypedTable TABLE =
            TypedTable.of(0, new Relation(RelationName.of("t"), new Schema(List.of(), Optional.empty())));

    @Test
    void theFirstFormatStaysReadable() {
        String text = "postgres1 4294967295 16402 16390 1:0:23:-1:740:0 3:-1:16400:-1:0:16405";
        TableOrigin origin = TableOrigin.of(TABLE.withOrigin(text));

        assertThat(origin)
                .isEqualTo(new TableOrigin(
                        4294967295L,
                        16402,
                        16390,
                        List.of(
                                new TableOrigin.ColumnOrigin(1, 0, 23, -1, 740, 0),
                                new TableOrigin.ColumnOrigin(3, -1, 16400, -1, 0, 16405)),
                        Map.of(),
                        Optional.empty(),
                        TableOrigin.UNKNOWN,
                        Map.of()));
        String longer = "postgres2 1 2 3 -6:0:26:-1:0:0 | 16390:741 16395:0 | shop";
        assertThat(TableOrigin.of(TABLE.withOrigin(longer)).partitions()).isEqualTo(Map.of(16390L, 741L, 16395L, 0L));
        assertThat(TableOrigin.of(TABLE.withOrigin(longer)).publication()).contains("shop");
        assertThat(TableOrigin.of(TABLE.withOrigin(origin.text()))).isEqualTo(origin);
        String newest = "postgres3 1 2 3 -6:0:26:-1:0:0 | 16390:741 | shop | 738 16390:16401:0";
        assertThat(TableOrigin.of(TABLE.withOrigin(newest)).files())
                .isEqualTo(Map.of(16390L, new DataFile.Place(16401, 0)));
        assertThat(TableOrigin.of(TABLE.withOrigin(newest)).text()).isEqualTo(newest);
    }

    @Test
    void anyOtherIsRefused() {
        Rig.refusal(ErrorCode.STORE_FORMAT_NEWER, () -> TableOrigin.of(TABLE.withOrigin("postgres4 1 2 3")));
        Rig.refusal(ErrorCode.SOURCE_MISMATCH, () -> TableOrigin.of(TABLE));
    }
}
