package dev.lockstep.expressions.internal.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.delta.Digest;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The order or the case rules of a collation, as this machine applies them. Two are equal if they give the same results
 * under the same name.
 */
public abstract sealed class CollationRule permits TextOrder, TextCase {
    private final String name;
    private final String signature;
    private final Optional<Supplier<LockstepException>> refusal;

    CollationRule(String name, String signature, Optional<Supplier<LockstepException>> refusal) {
        this.name = name;
        this.signature = signature;
        this.refusal = refusal;
    }

    /** The collation's, for people. */
    public String name() {
        return name;
    }

    public boolean isAvailable() {
        return refusal.isEmpty();
    }

    /** Fails unless this machine can apply it as the source does. */
    public void requireAvailable() {
        if (refusal.isPresent()) {
            throw refusal.get().get();
        }
    }

    static Supplier<LockstepException> unavailable(Collation collation, String locale, String problem) {
        String install = collation.provider() == Collation.Provider.LIBC
                ? "install the locale " + LibcLocale.inUtf8(locale) + " here, from the same C library as the source's"
                : "give the column a collation that Lockstep's ICU " + Icu.version() + " has too";
        return refusal(collation, problem, install);
    }

    /** The refusal for a collation that the server itself could not apply. */
    static Optional<Supplier<LockstepException>> failedAtSource(Collation collation) {
        return collation
                .answers()
                .flatMap(Collation.Answers::failure)
                .map(failure -> refusal(
                        collation,
                        "which the source cannot apply: " + failure,
                        "install the locale at the source, or mend what else it names"));
    }

    private static Supplier<LockstepException> refusal(Collation collation, String problem, String firstWayOut) {
        return () -> ErrorCode.COLLATION_UNAVAILABLE
                .error("the result depends on the collation " + collation + ", " + problem)
                .with(Fact.REMEDY, firstWayOut + ", or write COLLATE \"C\" or another collation after the text");
    }

    static String digest(String text) {
        Digest digest = Digest.of(text.getBytes(UTF_8));
        return HexFormat.of().toHexDigits(digest.high()) + HexFormat.of().toHexDigits(digest.low());
    }

    /** The word for a collation's provider in a {@linkplain #signature() signature}. */
    static String providerTag(Collation collation) {
        return switch (collation.provider()) {
            case BUILTIN -> "BUILTIN";
            case LIBC -> "LIBC";
            case ICU -> "ICU";
            case MYSQL -> "MYSQL";
        };
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof CollationRule rule && name.equals(rule.name) && signature.equals(rule.signature);
    }

    @Override
    public final int hashCode() {
        return signature.hashCode();
    }

    /** All that decides its results, with the versions of the libraries at the source and here. Fingerprints hold it. */
    public final String signature() {
        return signature;
    }

    @Override
    public final String toString() {
        return signature;
    }
}
