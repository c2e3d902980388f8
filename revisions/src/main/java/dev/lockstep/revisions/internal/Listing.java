package dev.lockstep.revisions.internal;

import dev.lockstep.format.Repair;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * A view as the store's directory shows it to readers.
 *
 * @param rebuilt whether another identity had the name before
 * @param pausedAt the last version that it may publish until it is resumed
 * @param oldest the oldest revision that retention has left
 * @param pins the revisions that retention must leave, by name
 * @param takeover present for a former identity
 */
public record Listing(
        ViewDescriptor view,
        Role role,
        boolean rebuilt,
        OptionalLong pausedAt,
        long oldest,
        Map<String, Long> pins,
        Optional<Takeover> takeover) {
    /** What a view has to do with its name. Stores keep these names. */
    public enum Role {
        HOLDER,
        /** It is being built beside the holder, and takes the name once it has caught up. */
        SUCCESSOR,
        /** A successor has taken its name. It publishes no more, and its history stays under retention. */
        FORMER,
        /** Only the name is left. */
        RETIRED
    }

    /**
     * When a successor took the name.
     *
     * @param sourceTime that of the version's commit
     * @param storeTime by the store's clock, which retention goes by
     */
    public record Takeover(long version, Instant sourceTime, Instant storeTime) {
        void write(ByteSink out) {
            out.putUnsigned(version)
                    .putSigned(sourceTime.getEpochSecond())
                    .putUnsigned(sourceTime.getNano())
                    .putSigned(storeTime.toEpochMilli());
        }

        static Takeover read(ByteSource in) {
            return new Takeover(
                    in.getUnsigned(),
                    Instant.ofEpochSecond(in.getSigned(), in.getUnsigned()),
                    Instant.ofEpochMilli(in.getSigned()));
        }
    }

    public Listing {
        pins = Collections.unmodifiableMap(new TreeMap<>(pins));
    }

    public static Listing of(ViewDescriptor view) {
        return new Listing(view, Role.HOLDER, false, OptionalLong.empty(), 0, Map.of(), Optional.empty());
    }

    public Listing as(Role newRole) {
        return new Listing(view, newRole, rebuilt, pausedAt, oldest, pins, takeover);
    }

    public Listing asFormer(Takeover end) {
        return new Listing(view, Role.FORMER, rebuilt, OptionalLong.empty(), oldest, pins, Optional.of(end));
    }

    public Listing asRebuilt() {
        return new Listing(view, role, true, pausedAt, oldest, pins, takeover);
    }

    public Listing with(ViewDescriptor newView) {
        return new Listing(newView, role, rebuilt, pausedAt, oldest, pins, takeover);
    }

    public Listing withBasis(long basis) {
        return with(new ViewDescriptor(view.name(), view.identity(), view.schema(), basis));
    }

    public Listing withPause(OptionalLong version) {
        return new Listing(view, role, rebuilt, version, oldest, pins, takeover);
    }

    public Listing withOldest(long revision) {
        return new Listing(view.from(revision), role, rebuilt, pausedAt, revision, pins, takeover);
    }

    public Listing withPins(Map<String, Long> newPins) {
        return new Listing(view, role, rebuilt, pausedAt, oldest, newPins, takeover);
    }

    public boolean hasIdentity(UUID identity) {
        return view.identity().equals(identity);
    }

    /** A successor's pause begins only when it takes the name. */
    public boolean isPaused() {
        return role == Role.HOLDER && pausedAt.isPresent();
    }

    /** The state of a view that still has its files. A former identity counts as retired. */
    public ViewState state(boolean hasFailed, Supplier<Head> head) {
        if (hasFailed) {
            return ViewState.FAILED;
        } else if (role == Role.FORMER) {
            return ViewState.RETIRED;
        } else if (isPaused()) {
            return ViewState.PAUSED;
        }
        Head shown = head.get();
        if (!shown.exists()) {
            return ViewState.BACKFILLING;
        }
        return pendingRepair(shown).isPresent() ? ViewState.REPAIRING : ViewState.RUNNING;
    }

    Optional<Repair> pendingRepair(Head head) {
        return view.repairAfter(view.versionOf(head.revision()));
    }

    public void write(ByteSink out) {
        view.write(out);
        out.putString(role.name())
                .putByte(rebuilt ? 1 : 0)
                .putSigned(pausedAt.orElse(-1))
                .putUnsigned(oldest);
        out.putList(pins.entrySet(), pin -> out.putString(pin.getKey()).putUnsigned(pin.getValue()));
        out.putList(takeover.stream().toList(), end -> end.write(out));
    }

    public static Listing read(ByteSource in, int format) {
        return new Listing(
                ViewDescriptor.read(in, format),
                Role.valueOf(in.getString()),
                in.getByte() == 1,
                LongStream.of(in.getSigned()).filter(version -> version >= 0).findAny(),
                in.getUnsigned(),
                in.getMap(in::getString, in::getUnsigned),
                format == 1 ? Optional.empty() : in.getOptional(() -> Takeover.read(in)));
    }
}
