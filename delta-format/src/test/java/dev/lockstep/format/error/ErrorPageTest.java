package dev.lockstep.format.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Generates docs/reference/errors.md from the catalogue. {@code -Dregenerate} rewrites the page; otherwise it must
 * match.
 */
class ErrorPageTest {
    private static final Path PAGE = Path.of("../docs/reference/errors.md");

    @Test
    void thePageIsWhatTheCatalogueGives() throws IOException {
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(PAGE, page());
        }
        assertThat(Files.readString(PAGE)).as("run bin/test -Dregenerate").isEqualTo(page());
    }

    private static String page() {
        StringBuilder page = new StringBuilder("""
                # Errors

                An error has a stable code, a message, the facts that are known, and the next thing to do. Its class sets
                the exit status. Only a bug prints a stack trace.

                ```
                error DIVISION_BY_ZERO: division by zero
                  view: shares
                  revision: 2
                  transaction: 771
                  expression: cents / heads
                  next: %s
                ```

                This page is generated from `ErrorCode` by `bin/test -Dregenerate`.
                """.formatted(ErrorCode.DIVISION_BY_ZERO.nextAction()));
        for (ErrorClass errorClass : ErrorClass.values()) {
            page.append("\n## Status %d: %s\n\n".formatted(errorClass.exitStatus(), errorClass.meaning()));
            page.append("| code | meaning | facts | next |\n| --- | --- | --- | --- |\n");
            Stream.of(ErrorCode.values())
                    .filter(code -> code.errorClass() == errorClass)
                    .forEach(code -> {
                        String facts = code.facts().stream().map(Fact::label).collect(Collectors.joining(", "));
                        page.append(
                                "| `%s` | %s | %s | %s |\n".formatted(code, code.meaning(), facts, code.nextAction()));
                    });
        }
        return page.toString();
    }
}
