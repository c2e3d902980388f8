package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point: it dispatches, and turns errors into messages and exit statuses. */
@Command(
        name = "lockstep",
        scope = ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Lockstep.Version.class,
        usageHelpAutoWidth = true,
        sortOptions = false,
        description =
                "Keeps SQL views in step with a database: one complete revision and one paired delta for each transaction.",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:done",
            "1:a bug in Lockstep",
            "2:the call, the flow or the source's set-up is refused",
            "3:bad data or a failed view",
            "4:something is unavailable, and a retry may help"
        })
final class Lockstep {
    private Lockstep() {}

    public static void main(String[] arguments) {
        Console console = Console.ofProcess();
        console.exitProcessAfter(() -> execute(console, arguments));
    }

    static int execute(Console console, String... arguments) {
        CommandLine commands = new CommandLine(new Lockstep())
                .addSubcommand(new DemoCommand(console))
                .addSubcommand(new RunCommand(console))
                .addSubcommand(new ShowCommand(console))
                .addSubcommand(new DeltasCommand(console))
                .addSubcommand(new QueryCommand(console))
                .addSubcommand(new StatusCommand(console))
                .addSubcommand(new ExplainCommand(console))
                .addSubcommand(new DoctorCommand(console))
                .addSubcommand(new ActivateCommand(console))
                .addSubcommand(new ViewCommand.Pause(console))
                .addSubcommand(new ViewCommand.Resume(console))
                .addSubcommand(new RebuildCommand(console))
                .addSubcommand(new ViewCommand.Retire(console))
                .addSubcommand(new ViewCommand.Pin(console))
                .addSubcommand(new ViewCommand.Unpin(console))
                .addSubcommand(new VerifyCommand(console))
                .addSubcommand(new BackupCommand(console))
                .addSubcommand(new RestoreCommand(console))
                .addSubcommand(new DetachCommand(console))
                .addSubcommand(new TokenCommand(console))
                .addSubcommand(new CompletionCommand(console))
                .addSubcommand(new CommandLine.HelpCommand())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOut(new PrintWriter(console.out(), true, UTF_8))
                .setErr(new PrintWriter(console.err(), true, UTF_8))
                .setParameterExceptionHandler((error, all) -> refuse(console, error))
                .setExecutionExceptionHandler((error, command, parsed) -> report(console, error));
        try {
            return commands.execute(arguments);
        } catch (Error e) {
            return report(console, e);
        }
    }

    private static int refuse(Console console, ParameterException error) {
        int status = report(console, ErrorCode.BAD_ARGUMENT.error(String.valueOf(error.getMessage())));
        if (!CommandLine.UnmatchedArgumentException.printSuggestions(error, console.err())) {
            console.err().print("Usage: " + error.getCommandLine().getHelp().synopsis("Usage: ".length()));
        }
        return status;
    }

    private static int report(Console console, Throwable thrown) {
        if (thrown instanceof IOException && String.valueOf(thrown.getMessage()).contains("Broken pipe")) {
            return 0; // The reader has all that it wants, as with `| head`.
        }
        LockstepException error = catalogued(thrown);
        console.error(error);
        if (error.code().errorClass() == ErrorClass.BUG) {
            thrown.printStackTrace(console.err());
        }
        return error.code().errorClass().exitStatus();
    }

    private static LockstepException catalogued(Throwable thrown) {
        if (thrown instanceof LockstepException error) {
            return error;
        }
        if (thrown instanceof OutOfMemoryError) {
            return ErrorCode.MEMORY_EXHAUSTED
                    .error("out of memory")
                    .with(Fact.LIMIT, Runtime.getRuntime().maxMemory() + " bytes");
        }
        return thrown instanceof IOException
                ? ErrorCode.STORAGE_FAILED.error("cannot write the output: " + thrown.getMessage())
                : ErrorCode.INTERNAL.error(thrown.toString());
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"lockstep " + Lockstep.class.getPackage().getImplementationVersion()};
        }
    }
}
