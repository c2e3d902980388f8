package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.flow.DoctorCommand;
import dev.lockstep.cli.internal.flow.ExplainCommand;
import dev.lockstep.cli.internal.lifecycle.ActivateCommand;
import dev.lockstep.cli.internal.lifecycle.RebuildCommand;
import dev.lockstep.cli.internal.lifecycle.ViewCommand;
import dev.lockstep.cli.internal.log.LogFormat;
import dev.lockstep.cli.internal.log.LogLevel;
import dev.lockstep.cli.internal.maintenance.BackupCommand;
import dev.lockstep.cli.internal.maintenance.DetachCommand;
import dev.lockstep.cli.internal.maintenance.RestoreCommand;
import dev.lockstep.cli.internal.maintenance.VerifyCommand;
import dev.lockstep.cli.internal.read.DeltasCommand;
import dev.lockstep.cli.internal.read.QueryCommand;
import dev.lockstep.cli.internal.read.ShowCommand;
import dev.lockstep.cli.internal.read.StatusCommand;
import dev.lockstep.cli.internal.run.ConfigArguments;
import dev.lockstep.cli.internal.run.DemoCommand;
import dev.lockstep.cli.internal.run.RunCommand;
import dev.lockstep.cli.internal.run.TokenCommand;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExecutionException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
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
    @Mixin
    GlobalOptions options = new GlobalOptions();

    private final Console console;
    private final RunCommand run;
    private final CommandLine commands;

    Lockstep(Console console) {
        this.console = console;
        this.run = new RunCommand(console);
        this.commands = withSubcommands(new CommandLine(this));
    }

    public static void main(String[] arguments) {
        Console console = Console.ofProcess();
        console.exitProcessAfter(() -> execute(console, arguments));
    }

    static int execute(Console console, String... arguments) {
        try {
            return new Lockstep(console).parse(arguments).execute();
        } catch (ParameterException e) {
            return refuse(console, e);
        } catch (ExecutionException e) {
            return report(console, requireNonNullElse(e.getCause(), e));
        } catch (IOException | RuntimeException | Error e) {
            return report(console, e);
        }
    }

    /** Gives the commands with their options set, from the arguments and from any file that {@code run --config} names. */
    Lockstep parse(String... arguments) {
        try {
            return parseWithConfig(arguments);
        } catch (RuntimeException e) {
            if (RequestedLogFormat.isJson(arguments)) {
                console.logWith(LogLevel.ERROR, LogFormat.JSON);
            }
            throw e;
        }
    }

    private Lockstep parseWithConfig(String... arguments) {
        ParseResult typed = parseArguments(arguments);
        if (run.configFile == null || asksForHelp(typed)) {
            return this;
        }

        ConfigArguments merged = new ConfigArguments(run.configFile, typed);
        Lockstep complete = new Lockstep(console);
        try {
            complete.parseArguments(merged.all());
        } catch (ParameterException e) {
            throw merged.locate(e).orElseThrow(() -> e);
        }
        complete.run.configLines = merged.lines();
        return complete;
    }

    private ParseResult parseArguments(String... arguments) {
        ParseResult parsed = commands.parseArgs(arguments);
        boolean isRun =
                parsed.hasSubcommand() && parsed.subcommand().commandSpec().userObject() instanceof RunCommand;
        options.applyLogging(console, isRun ? LogFormat.TEXT : LogFormat.PLAIN);
        return parsed;
    }

    private static boolean asksForHelp(ParseResult parsed) {
        return parsed.asCommandLineList().stream()
                .anyMatch(command -> command.isUsageHelpRequested() || command.isVersionHelpRequested());
    }

    private int execute() throws IOException {
        try (Plugins unused = Plugins.load(GlobalOptions.pluginsIn(commands.getParseResult()))) {
            return new CommandLine.RunLast().execute(commands.getParseResult());
        }
    }

    CommandLine commands() {
        return commands;
    }

    private CommandLine withSubcommands(CommandLine root) {
        return root.addSubcommand(new DemoCommand(console))
                .addSubcommand(run)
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
                .setErr(new PrintWriter(console.err(), true, UTF_8));
    }

    private static int refuse(Console console, ParameterException error) {
        int status = report(console, ErrorCode.BAD_ARGUMENT.error(String.valueOf(error.getMessage())));
        if (console.log().format() != LogFormat.JSON
                && !CommandLine.UnmatchedArgumentException.printSuggestions(error, console.err())) {
            console.err().print("Usage: " + error.getCommandLine().getHelp().synopsis("Usage: ".length()));
        }
        return status;
    }

    private static int report(Console console, Throwable thrown) {
        if (thrown instanceof IOException && String.valueOf(thrown.getMessage()).contains("Broken pipe")) {
            return 0; // The reader has all that it wants, as with `| head`.
        }
        LockstepException error = catalogued(thrown);
        console.log().error(error, error.code().errorClass() == ErrorClass.BUG ? thrown : null);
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
