FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source
USER 10001
EXPOSE 8000
CMD ["nearbayes", "serve", "--host", "0.0.0.0"]
