/** Python that makes Anki's library panic while it holds `col`: the longest interval is left at 0. */
export const PANIC =
  'col._backend.simulate_fsrs_review(__import__("anki.scheduler_pb2").scheduler_pb2.SimulateFsrsReviewRequest(' +
  'deck_size=10, days_to_simulate=30, new_limit=10, review_limit=99, desired_retention=0.9))';
