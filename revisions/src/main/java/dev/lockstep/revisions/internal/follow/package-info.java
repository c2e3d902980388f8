/**
 * Follows a view as its revisions are published. {@link dev.lockstep.revisions.internal.follow.FollowLoop} is the loop, and
 * a follower is its place in a view: {@link dev.lockstep.revisions.internal.follow.ViewFollower} follows a name through
 * rebuilds, and {@link dev.lockstep.revisions.internal.follow.IdentityFollower} streams one identity.
 */
@NullMarked
package dev.lockstep.revisions.internal.follow;

import org.jspecify.annotations.NullMarked;
