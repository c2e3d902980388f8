package dev.lockstep.cli.internal.maintenance;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.SourceOptions;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.VerifyRequest;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        header = "Checks every checksum and digest chain, and recomputes each view from the stored tables.",
        description = {"", "It works on a backup, a stopped store, or a frozen copy of a running one.", ""})
public final class VerifyCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(arity = "0..1", paramLabel = "VIEW", description = "Only this view (default: all).")
    @Nullable
    String view;

    @Option(
            names = "--source",
            paramLabel = "SOURCE",
            description =
                    "Also compare the stored tables with this database. A stopped store first catches up with it.")
    @Nullable
    String sourceName;

    @Mixin
    SourceOptions options = new SourceOptions();

    @Mixin
    StoreOption store = new StoreOption();

    public VerifyCommand(Console console) {
        this.console = console;
    }

    @Override
    public Integer call() {
        List<LockstepException> faults = Stores.withSource(Stores.client(store, console), sourceName, options, console)
                .verify(new VerifyRequest(Optional.ofNullable(view), sourceName != null, console::result));
        faults.forEach(console::error);
        return faults.isEmpty() ? 0 : ErrorClass.BAD_DATA.exitStatus();
    }
}
