package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowWriterTest {
    @Test
    void valuesComeBackAsTheyWereWritten() {
        List<Object> values = Arrays.asList(
                null,
                Long.MIN_VALUE,
                -0.0,
                Double.NaN,
                new BigDecimal("2.50"),
                new BigDecimal("-123456789012345678901234567890.1"),
                new byte[] {0, -1});

        assertThat(RowReader.valuesOf(RowWriter.rowOf(values)).toArray()).isEqualTo(values.toArray());
    }

    @Test
    void gapsStayDistinctFromNullAndFromEachOther() {
        RowWriter writer = new RowWriter();
        writer.putNull();
        writer.putMissing();
        writer.putUndecodable("soon");
        writer.putUnchanged();
        RowReader reader = new RowReader().wrap(writer.finish());

        assertThat(List.of(reader.next(), reader.next(), reader.next(), reader.next()))
                .containsExactly(Tag.NULL, Tag.MISSING, Tag.UNDECODABLE, Tag.UNCHANGED);
        assertThatThrownBy(reader::value).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void rowsHaveTheDocumentedBytes() {
        byte[] row = RowWriter.rowOf(Arrays.asList(-3L, "é".getBytes(UTF_8), new BigDecimal("19.98"), null, 1.0));

        assertThat(HexFormat.of().formatHex(row))
                .isEqualTo("0405" + "0602c3a9" + "07029c1f" + "00" + "053ff0000000000000");
    }
}
