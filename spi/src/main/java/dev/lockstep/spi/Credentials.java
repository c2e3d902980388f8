package dev.lockstep.spi;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A password or token, and perhaps the user that it belongs to. See {@link ConnectorOptions#withCredentials}. */
public final class Credentials {
    private final @Nullable String user;
    private final String password;

    private Credentials(@Nullable String user, String password) {
        this.user = user;
        this.password = requireNonNull(password, "password");
    }

    /** A login whose user takes the place of the URL's. */
    public static Credentials of(String user, String password) {
        return new Credentials(requireNonNull(user, "user"), password);
    }

    /** The password of the URL's user. */
    public static Credentials ofPassword(String password) {
        return new Credentials(null, password);
    }

    /** The user, or nothing if the URL's user applies. */
    public Optional<String> user() {
        return Optional.ofNullable(user);
    }

    /** The secret, which must go into no message, file or position. */
    public String password() {
        return password;
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
        return user == null ? "a password" : "a password for " + user;
    }
}
