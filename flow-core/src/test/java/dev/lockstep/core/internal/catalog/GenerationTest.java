package dev.lockstep.core.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.LocaleUse;
import dev.lockstep.plan.internal.function.FunctionDeclaration;
import dev.lockstep.spi.function.LookupTable;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GenerationTest {
    private static final Generation PLAIN = Generation.first(3, "SELECT 1", StoredLocale.UNKNOWN, LocaleUse.NONE);

    private static Generation read(ByteSink bytes, int format) {
        ByteSource in = new ByteSource(bytes.take());
        Generation read = Generation.read(in, format, new CollationCodec());
        assertThat(in.hasRemaining()).isFalse();
        return read;
    }

    @Test
    void itKeepsAllOfAFunctionsDeclaration() {
        List<Column> input =
                List.of(new Column("a", Type.TEXT, true), new Column("b", Type.arrayOf(Type.BIGINT), true));
        Generation calling = PLAIN.calling(List.of(new FunctionDeclaration(
                FunctionDeclaration.Role.OPERATOR,
                "f",
                "v2",
                input,
                input.subList(0, 1),
                true,
                List.of(1),
                List.of(LookupTable.of("s.t", "x", "y")))));
        ByteSink out = new ByteSink();
        calling.write(out, new CollationCodec());

        assertThat(read(out, FileKind.CATALOG.format())).isEqualTo(calling);
    }

    @Test
    void theSecondFormatHasNoFunctions() {
        CollationCodec collations = new CollationCodec();
        ByteSink out = new ByteSink().putUnsigned(0).putUnsigned(3).putString("SELECT 1");
        StoredLocale.UNKNOWN.write(out, collations);
        // No zone, no collations and no signature, then the columns' collations and no refusal.
        out.putOptionalString(null).putUnsigned(0).putString("");
        collations.writeColumns(Map.of(), out);
        out.putUnsigned(0);

        assertThat(read(out, 2)).isEqualTo(PLAIN);
    }
}
