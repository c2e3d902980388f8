package dev.lockstep.cli.internal.lifecycle;

import dev.lockstep.cli.internal.common.Console;
import dev.lockstep.cli.internal.common.StoreOption;
import dev.lockstep.cli.internal.common.Stores;
import dev.lockstep.core.StoreClient;
import dev.lockstep.core.status.ViewOutcome;
import dev.lockstep.format.ViewState;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that needs no more than a view's name. */
public abstract class ViewCommand implements Callable<Integer> {
    private final Console console;

    @Parameters(index = "0", paramLabel = "VIEW", description = "The view's name.")
    String view = "";

    @Mixin
    StoreOption store = new StoreOption();

    ViewCommand(Console console) {
        this.console = console;
    }

    /** Gives the line to print. */
    abstract String carryOut(StoreClient client);

    @Override
    public Integer call() throws IOException {
        console.print(carryOut(Stores.stoppableClient(store, console)) + "\n");
        return 0;
    }

    @Command(
            name = "pause",
            header = "Holds a view at its newest revision.",
            description = {
                "",
                "The log is kept for it, up to --max-lag, and the views that read it wait.",
                Stores.WHERE,
                ""
            })
    public static final class Pause extends ViewCommand {
        public Pause(Console console) {
            super(console);
        }

        @Override
        String carryOut(StoreClient client) {
            return client.pause(view).describe();
        }
    }

    @Command(
            name = "resume",
            header = "Lets a paused view publish every revision that it missed, and go on.",
            description = {"", Stores.WHERE, ""})
    public static final class Resume extends ViewCommand {
        public Resume(Console console) {
            super(console);
        }

        @Override
        String carryOut(StoreClient client) {
            ViewOutcome outcome = client.resume(view);
            if (outcome.failure().isPresent()) {
                throw outcome.failure().get();
            }
            return outcome.describe();
        }
    }

    @Command(
            name = "retire",
            header = "Removes a view, with its revisions and its state.",
            description = {"", "A view that is pinned, or that another reads, is refused.", Stores.WHERE, ""})
    public static final class Retire extends ViewCommand {
        public Retire(Console console) {
            super(console);
        }

        @Override
        String carryOut(StoreClient client) {
            client.retire(view);
            return view + " is " + ViewState.RETIRED.label();
        }
    }

    @Command(
            name = "pin",
            header = "Keeps a revision, and all after it, from retention.",
            description = {"", "The store grows for as long as the pin stands.", Stores.WHERE, ""})
    public static final class Pin extends ViewCommand {
        @Parameters(index = "1", paramLabel = "NAME", description = "A name for the pin.")
        String name = "";

        @Option(
                names = "--revision",
                paramLabel = "N",
                description = "The revision (default: the newest, or where the pin already is).")
        @Nullable
        Long revision;

        @Option(
                names = "--identity",
                paramLabel = "ID",
                description = "An identity from before a rebuild, which `status` lists.")
        @Nullable
        UUID identity;

        public Pin(Console console) {
            super(console);
        }

        @Override
        String carryOut(StoreClient client) {
            long pinned = client.pin(
                    view,
                    name,
                    Optional.ofNullable(identity),
                    revision == null ? OptionalLong.empty() : OptionalLong.of(revision));
            return view + " is pinned from revision " + pinned + " as " + name;
        }
    }

    @Command(
            name = "unpin",
            header = "Removes a pin.",
            description = {"", Stores.WHERE, ""})
    public static final class Unpin extends ViewCommand {
        @Parameters(index = "1", paramLabel = "NAME", description = "The pin's name.")
        String name = "";

        public Unpin(Console console) {
            super(console);
        }

        @Override
        String carryOut(StoreClient client) {
            return view + (client.unpin(view, name) ? " is no longer pinned as " : " was not pinned as ") + name;
        }
    }
}
