package dev.lockstep.format.internal.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextFilesTest {
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void eachEncodingGivesTheSameTextWithOrWithoutAMark(Charset charset) throws IOException {
        for (String text : List.of("", "a", "SELECT 'é😀';\r\n")) {
            assertThat(TextFiles.decode(text.getBytes(charset))).isEqualTo(text);
            assertThat(TextFiles.decode(("\uFEFF" + text).getBytes(charset))).isEqualTo(text);
        }
    }

    @Test
    void anotherEncodingIsRefused() {
        assertThatThrownBy(() -> TextFiles.decode("SELECT 'é';".getBytes(ISO_8859_1)))
                .isInstanceOf(IOException.class)
                .hasMessage("it is not UTF-8, UTF-16 or UTF-32 text; save it as UTF-8");
    }
}
