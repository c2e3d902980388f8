package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenCommandTest {
    @Test
    void makesListsAndRevokes(@TempDir Path folder) {
        Cli cli = new Cli(folder);
        String tokens = "--tokens=" + folder.resolve("tokens.jsonl");

        cli.call("token", "list", tokens).failedWith(ErrorCode.FILE_UNREADABLE);
        cli.call("token", "create", "ann", tokens).failedWith(ErrorCode.BAD_ARGUMENT);
        assertThat(cli.call("token", "create", "ann", "--table", "orders", tokens)
                        .out())
                .matches("lockstep_[\\w-]{43}\n");
        cli.call("token", "create", "bo", "--table", "*", tokens).succeeded();
        cli.call("token", "grant", "ann", "--table", "billing.*", "--table", "notes", tokens)
                .succeeded();
        cli.call("token", "revoke", "ann", "--table", "orders", tokens).succeeded();
        cli.call("token", "revoke", "bo", tokens).succeeded();

        assertThat(cli.call("token", "list", tokens).out())
                .containsPattern("ann\\W+billing\\.\\*, public\\.notes")
                .doesNotContain("bo", "orders");
    }
}
