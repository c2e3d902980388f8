package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        header = "Prints the script that completes commands and options in bash and zsh.",
        description = {"", "  source <(lockstep completion)", ""})
final class CompletionCommand implements Callable<Integer> {
    /** Picocli lists an enum's constants, and people type them in lower case. */
    private static final Pattern CHOICES = Pattern.compile("_args=\\([\"A-Z ]+\\)");

    private final Console console;

    @Spec
    @Nullable
    CommandSpec spec;

    @Mixin
    StoreOption unusedStore = new StoreOption();

    CompletionCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() throws IOException {
        CommandLine commands = requireNonNull(spec).root().commandLine();
        String script = AutoComplete.bash(commands.getCommandName(), commands);
        console.print(
                CHOICES.matcher(script).replaceAll(choices -> choices.group().toLowerCase(Locale.ROOT)));
        return 0;
    }
}
