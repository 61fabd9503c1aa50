"""From camera messages and speech to answers, without rclpy, so that the node and bag replay agree.

Messages are duck-typed: rclpy's and rosbags' both work. Times are integer nanoseconds, from the caller's
clock.

    buffer, session = FrameBuffer(), Session(engine)
    buffer.add_image("exo", message, now)
    reply = session.answer(AskedQuestion("what is that", now), buffer.moments(now))
"""
