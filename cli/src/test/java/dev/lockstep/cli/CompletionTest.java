package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionTest {
    @ParameterizedTest
    @CsvSource({"del, deltas", "run --until, --until-idle", "token rev, revoke", "run fl, flow.sql"})
    void bashCompletes(String typed, String completion, @TempDir Path folder) throws IOException {
        Files.writeString(
                folder.resolve("script"),
                new Cli(folder).withFlow("").call("completion").succeeded().out());
        Process bash = new ProcessBuilder("bash", "-c", """
                        source ./script
                        COMP_LINE="lockstep $0" COMP_WORDS=(lockstep $0)
                        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                        _complete_lockstep
                        echo "${COMPREPLY[*]}"
                        """, typed)
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        assertThat(bash.getInputStream()).asString(UTF_8).isEqualToIgnoringWhitespace(completion);
    }
}
